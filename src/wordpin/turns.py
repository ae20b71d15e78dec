"""Shares the processor between a server's requests, and stops each at its time limit.

One request works at a time. At each `checkpoint` it gives way to any that has had much less time so far, so that a slow
request never holds up quick ones. Outside a server a checkpoint does nothing.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

FIRST_SHARE, GROWTH = 0.25, 4  # seconds that a request has before it first gives way, and how its shares grow

_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


class OutOfTimeError(Exception):
    pass


def checkpoint() -> None:
    if pause := _pause.get():
        pause()


@dataclass(eq=False)
class _Job:
    deadline: float
    used: float = 0
    resumed: float = 0

    @property
    def rank(self) -> tuple[int, float]:
        return math.ceil(math.log(max(self.used / FIRST_SHARE, 1), GROWTH)), self.deadline


class Turns:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._changed, self._jobs = seconds, threading.Condition(), list[_Job]()
        self._working: _Job | None = None

    @contextmanager
    def taken(self) -> Iterator[None]:
        job = _Job(time.monotonic() + self.seconds)
        with self._changed:
            self._jobs.append(job)
        token = _pause.set(lambda: self._wait(job))
        try:
            self._wait(job)
            yield
        finally:
            _pause.reset(token)
            with self._changed:
                self._leave(job)

    def _wait(self, job: _Job) -> None:
        def is_next() -> bool:
            return not self._working and job is min(self._jobs, key=lambda each: each.rank)

        with self._changed:
            if self._working is job:
                job.used, self._working = job.used + time.monotonic() - job.resumed, None
                if not is_next():
                    self._changed.notify_all()
            if (left := job.deadline - time.monotonic()) <= 0 or not self._changed.wait_for(is_next, left):
                self._leave(job)
                raise OutOfTimeError
            self._working, job.resumed = job, time.monotonic()

    def _leave(self, job: _Job) -> None:
        self._jobs = [other for other in self._jobs if other is not job]
        self._working = None if self._working is job else self._working
        self._changed.notify_all()
