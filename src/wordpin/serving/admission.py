"""Admits the calls that can finish within the time limit, and turns the others away at once.

Work is counted in rounds of drafts. Calls share the search loop, so a new one waits for each of the others only as
long as it works itself.
"""

import math
import time

from wordpin.calls import Call

MARGIN = 0.8  # of the time limit, which a call is planned to take at most
LONG_CALLS_WAIT = (
    0.1  # of that. A call too long to finish even alone gets a part of its sentences, if others leave room
)
MEMORY = 0.95  # the weight that the measured pace keeps with each call that ends


class BusyError(Exception):
    def __init__(self, status: int, message: str, retry_seconds: float) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, str(max(math.ceil(retry_seconds), 1))


class Admission:
    """Only the server's event loop uses it, so it needs no lock."""

    def __init__(self, most_calls: int, time_limit: float) -> None:
        self.most_calls, self.time_limit = most_calls, time_limit
        self.planned: dict[Call, int] = {}  # the rounds of each call that has been admitted
        self._seconds, self._rounds = 0.0, 0.0

    @property
    def seconds_a_round(self) -> float:
        """When the loop is busy."""
        return self._seconds / self._rounds if self._rounds else 0

    def admit(self, rounds: int) -> Call:
        # A round that has begun is half done, on average.
        left = (max(planned - call.rounds, 0) + 0.5 * bool(call.rounds) for call, planned in self.planned.items())
        waiting = sum(min(each, rounds) for each in left) * self.seconds_a_round
        budget = MARGIN * self.time_limit
        patience = max(budget - rounds * self.seconds_a_round, LONG_CALLS_WAIT * budget)
        if len(self.planned) >= self.most_calls:
            raise BusyError(429, "The server's queue is full. Try again shortly.", waiting / len(self.planned))
        if waiting > patience:
            raise BusyError(429, "The server is too busy to answer in time. Try again shortly.", waiting - patience)
        self.planned[call := Call(time.monotonic() + self.time_limit)] = rounds
        return call

    def release(self, call: Call) -> None:
        rounds = self.planned.pop(call)
        # A call that ran alone was slower than it would be in a crowd, and says nothing unless it was faster still.
        is_telling = call.crowded_seconds > call.seconds / 2 or call.seconds < rounds * self.seconds_a_round
        if is_telling and call.rounds and not call.is_over:
            self.measure(call.seconds, rounds)

    def measure(self, seconds: float, rounds: int) -> None:
        self._seconds, self._rounds = MEMORY * self._seconds + seconds, MEMORY * self._rounds + rounds
