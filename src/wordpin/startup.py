"""Speeds up wordpin's own processes. A program that imports wordpin keeps its own settings."""

import atexit
import gc


def freeze_gc() -> None:
    """Collects garbage seldom, and not at exit: scanning the objects of torch and MLflow costs seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
