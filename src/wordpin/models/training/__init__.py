"""One training loop, and what each model is trained to do."""
