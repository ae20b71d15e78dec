"""Admits the calls that can finish within the time limit, and refuses the others at once.

Work is counted in rounds of drafts. A call is *due* at the time when it would end if it ran alone. The search loop
serves the earliest due call first, so a quick call overtakes a slow one. A new call is admitted only if it, and every
call that it delays, can still end in time.
"""

import math
import time
from collections.abc import Callable

from wordpin.calls import Call

MARGIN = 0.85  # A call is planned to take at most this share of the time limit.
DECAY = 0.95  # The time per round is a moving average. Older measurements keep this weight when a call ends.


class BusyError(Exception):
    def __init__(self, status: int, message: str, retry_seconds: float) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, str(max(math.ceil(retry_seconds), 1))


class Admission:
    """Tracks the admitted calls and the time per round. Only the server's event loop uses it, so it needs no lock."""

    def __init__(self, most_calls: int, time_limit: float, batch_size: Callable[[], int]) -> None:
        """`batch_size` returns the search loop's batch size, which a new champion may change."""
        self.most_calls, self.time_limit, self._batch_size = most_calls, time_limit, batch_size
        self.planned: dict[Call, int] = {}  # This holds the planned rounds of each admitted call.
        self._seconds, self._rounds = 0.0, 0.0

    @property
    def seconds_a_round(self) -> float:
        """This is the average time that a round takes when the search loop is busy."""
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
        """Forgets a call that has ended, and updates the time per round from it."""
        rounds = min(self.planned.pop(call), call.rounds)  # A search may give up long before its planned rounds.
        is_slower = call.seconds > rounds * self.seconds_a_round
        # Two kinds of call would mislead the average. One that ran alone costs more per round than it would in a full
        # batch, and one that the time limit cut short seems faster than it is.
        is_representative = call.crowded_seconds > call.seconds / 2 if is_slower else not call.is_over
        if is_representative and rounds:
            self.measure(call.seconds, rounds)

    def measure(self, seconds: float, rounds: int) -> None:
        self._seconds, self._rounds = DECAY * self._seconds + seconds, DECAY * self._rounds + rounds

    def _delay(self, new: Call, rounds: int) -> float:
        """Returns by how many seconds the new call, or one that it would slow down, would end too late."""
        if self._is_too_long_even_alone(new):
            # Such a call gets the time that others leave, and returns only some of its sentences. Only one is admitted
            # at a time, since two would halve each other's results.
            ends = [each.deadline for each in self.planned if self._is_too_long_even_alone(each)]
            return max(ends) - time.monotonic() if ends else 0
        queue = sorted([*self.planned.items(), (new, rounds)], key=lambda pair: pair[0].due)
        left = [self._seconds_left(call, planned) for call, planned in queue]
        place, delays = queue.index((new, rounds)), []
        for at, (call, _) in enumerate(queue):
            if at <= place - self._batch_size():
                continue  # This call will have ended before the new one begins.
            # A call waits for all that are ahead of it, and shares its steps with the next few.
            shared_seconds = sum(min(each, left[at]) for each in left[at + 1 : at + self._batch_size()])
            if at >= self._batch_size():
                shared_seconds /= 2  # The later calls begin one by one, as slots come free.
            if not self._is_too_long_even_alone(call):
                delays.append(time.monotonic() + sum(left[: at + 1]) + shared_seconds - self._planned_end(call))
        return max(delays)

    def _seconds_left(self, call: Call, planned: int) -> float:
        return max(planned * self.seconds_a_round - call.seconds, 0)

    def _planned_end(self, call: Call) -> float:
        return call.deadline - (1 - MARGIN) * self.time_limit

    def _is_too_long_even_alone(self, call: Call) -> bool:
        """Returns whether the call could not end in time even if no other call ran."""
        return call.due > self._planned_end(call)
