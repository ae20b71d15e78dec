"""The training loop that all models share, with its optimiser, checkpoints and objectives."""
