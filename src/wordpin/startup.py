"""For wordpin's own processes, never for a program that imports it."""

import atexit
import gc


def freeze_gc() -> None:
    """torch and MLflow make a million lasting objects. Searching those for garbage costs seconds, also at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
