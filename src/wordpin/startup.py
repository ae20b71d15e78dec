"""Speeds up wordpin's own processes. A program that imports wordpin keeps its own settings."""

import atexit
import ctypes
import gc
import platform


def freeze_gc() -> None:
    """Makes Python collect garbage seldom, and not at exit, since scanning the objects of torch takes seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def return_freed_memory() -> None:
    """Asks glibc to give freed memory back to the system. Call it after a model has been loaded or dropped."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
