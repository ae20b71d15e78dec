"""Ways to draw sentences from trained models."""
