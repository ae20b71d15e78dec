"""What the training stages share, and how each writer is trained."""
