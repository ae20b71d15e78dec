"""Where schedules and workers enter. `wordpin retrain` runs the same flow once."""

from wordpin.pipeline.flows.retrain import retrain

__all__ = ["retrain"]
