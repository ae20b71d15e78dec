"""Where schedules and workers enter. `wordpin retrain` runs the same flow once."""

from wordpin.operations.retrain import retrain

__all__ = ["retrain"]
