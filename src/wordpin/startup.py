"""Speeds up wordpin's own processes. A program that imports wordpin keeps its own settings."""

import atexit
import ctypes
import gc
import platform


def freeze_gc() -> None:
    """Collects garbage seldom, and not at exit: scanning the objects of torch and MLflow costs seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def return_freed_memory() -> None:
    """After a model is loaded or dropped. glibc keeps what was freed in the middle of its heaps."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
