"""One flow at a time in a project."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from wordpin.console import say
from wordpin.paths import STATE


@contextmanager
def project_lock(name: str = "flow") -> Iterator[None]:
    """Waits for a file lock, which the system releases if its process dies."""
    STATE.mkdir(exist_ok=True)
    lock = FileLock(STATE / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another run in this project to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
