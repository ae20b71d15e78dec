"""Admits the calls that can finish within the time limit, and turns the others away at once.

Work is counted in rounds of drafts. The search loop serves first the call that is due first, and a call is due when it
would end if it were alone. So a quick call overtakes a slow one. It is admitted only if all can still end in time.
"""

import math
import time
from collections.abc import Callable

from wordpin.calls import Call

MARGIN = 0.85  # of the time limit, which a call is planned to take at most
MEMORY = 0.95  # the weight that the measured pace keeps with each call that ends


class BusyError(Exception):
    def __init__(self, status: int, message: str, retry_seconds: float) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, str(max(math.ceil(retry_seconds), 1))


class Admission:
    """Only the server's event loop uses it, so it needs no lock."""

    def __init__(self, most_calls: int, time_limit: float, batch_size: Callable[[], int]) -> None:
        """`batch_size` is that of the search loop, which a new champion may change."""
        self.most_calls, self.time_limit, self._batch_size = most_calls, time_limit, batch_size
        self.planned: dict[Call, int] = {}  # the rounds of each call that has been admitted
        self._seconds, self._rounds = 0.0, 0.0

    @property
    def seconds_a_round(self) -> float:
        """When the loop is busy."""
        return self._seconds / self._rounds if self._rounds else 0

    def require_room(self) -> None:
        if len(self.planned) >= self.most_calls:
            raise BusyError(429, "The server's queue is full. Try again shortly.", 2)

    def admit(self, rounds: int, arrival: float) -> Call:
        self.require_room()
        call = Call(deadline=arrival + self.time_limit, due=arrival + rounds * self.seconds_a_round)
        if self.planned and (delay := self._delay(call, rounds)) > 0:
            raise BusyError(429, "The server is too busy to answer in time. Try again shortly.", delay)
        self.planned[call] = rounds
        for each in self.planned if len(self.planned) > 1 else ():
            each.had_company = True
        return call

    def release(self, call: Call) -> None:
        rounds = min(self.planned.pop(call), call.rounds)  # a search may give up long before its plan is done
        is_slower = call.seconds > rounds * self.seconds_a_round
        # A call that ran alone was slower than it would be in a crowd, and one that was cut short seems faster.
        is_telling = call.crowded_seconds > call.seconds / 2 if is_slower else not call.is_over
        if is_telling and rounds:
            self.measure(call.seconds, rounds)

    def measure(self, seconds: float, rounds: int) -> None:
        self._seconds, self._rounds = MEMORY * self._seconds + seconds, MEMORY * self._rounds + rounds

    def _delay(self, new: Call, rounds: int) -> float:
        """By how much the new call, or one that it would slow down, would end too late."""
        if self._is_too_long(new):
            # It gets the time that others leave, and a part of its sentences. Two such would only halve each other's.
            ends = [each.deadline for each in self.planned if self._is_too_long(each)]
            return max(ends) - time.monotonic() if ends else 0
        queue = sorted([*self.planned.items(), (new, rounds)], key=lambda pair: pair[0].due)
        left = [self._seconds_left(call, planned) for call, planned in queue]
        place, delays = queue.index((new, rounds)), []
        for at, (call, _) in enumerate(queue):
            if at <= place - self._batch_size():
                continue  # it will have ended before the new one begins
            # It waits for all that are ahead, and shares its steps with the next few.
            beside = sum(min(each, left[at]) for each in left[at + 1 : at + self._batch_size()])
            if at >= self._batch_size():
                beside /= 2  # those begin one by one, as places come free
            if not self._is_too_long(call):
                delays.append(time.monotonic() + sum(left[: at + 1]) + beside - self._planned_end(call))
        return max(delays)

    def _seconds_left(self, call: Call, planned: int) -> float:
        return max(planned * self.seconds_a_round - call.seconds, 0)

    def _planned_end(self, call: Call) -> float:
        return call.deadline - (1 - MARGIN) * self.time_limit

    def _is_too_long(self, call: Call) -> bool:
        """It could not end in time even alone."""
        return call.due > self._planned_end(call)
