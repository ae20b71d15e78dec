"""The entry point that Prefect's schedules and workers load. `wordpin retrain` runs the same flow once."""

from wordpin.pipeline.flows.retrain import retrain

__all__ = ["retrain"]
