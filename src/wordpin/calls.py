"""A server's call, as the work on it sees it: its time limit, and whether its client is still there.

Outside a server there is no call, and nothing ever stops.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class OutOfTimeError(Exception):
    pass


@dataclass(eq=False)
class Call:
    deadline: float = math.inf  # by `time.monotonic`
    due: float = 0  # the search loop serves the earliest first
    is_abandoned: bool = False
    had_company: bool = False  # another call was open at some time
    # The search loop keeps these.
    rounds: int = 0  # that its requests have begun
    seconds: float = 0  # its share of the loop's time
    crowded_seconds: float = 0  # of those, in steps that were at least half full

    @property
    def is_over(self) -> bool:
        return self.is_abandoned or time.monotonic() > self.deadline


_current: ContextVar[Call | None] = ContextVar("call", default=None)


def current_call() -> Call | None:
    return _current.get()


@contextmanager
def working_on(call: Call) -> Iterator[None]:
    token = _current.set(call)
    try:
        yield
    finally:
        _current.reset(token)


def stop_if_over() -> None:
    """For long work outside the search loop, such as reading a list of words."""
    if (call := _current.get()) and call.is_over:
        raise OutOfTimeError
