"""Lets the work for a server's call see the call's time limit, and whether its client is still connected.

Outside a server there is no call, so nothing is ever stopped.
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
    """Raises if the call is over. Long work outside the search loop, such as reading a word list, calls it."""
    if (call := _current.get()) and call.is_over:
        raise OutOfTimeError
