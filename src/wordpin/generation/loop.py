"""The search loop. It advances the drafts of many requests together, and takes in new ones as others end.

A request's search is a Python generator. It yields a query for the runtime at each step of a round, and None between
rounds, when it holds no cache and so can wait. One whose drafts come from a server yields a future, and stands aside
until that is done. The loop has no thread: whoever is waiting for an answer works it.
"""

import threading
import time
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from typing import Any

import torch

from wordpin.calls import Call, OutOfTimeError
from wordpin.errors import TransientError
from wordpin.generation.writers.base import PAUSE, Steps
from wordpin.inference.runtime.base import Next, Query, Runtime

IDLE_SECONDS = 0.05  # between looks for new requests and time limits, while all wait for a server


@dataclass(eq=False)
class SearchTask:
    steps: Steps[None]
    call: Call
    weight: float = 1  # of a place in the batch
    query: Query | None = None
    future: Future[Any] | None = None
    is_paused: bool = False  # in a round, but with no query
    is_cancelled: bool = False
    is_done: bool = False
    error: BaseException | None = None


class SearchLoop:
    def __init__(self, runtime: Runtime | None, batch_size: int) -> None:
        self._runtime, self.batch_size = runtime, batch_size
        self._changed, self._is_stepping = threading.Condition(), False
        self._jobs: list[SearchTask] = []  # in the order of their coming. Those with a query are in a round
        self.executor: Executor | None = None  # a server's one thread for steps, since torch has a pool for each

    def submit(self, steps: Steps[None], call: Call, weight: float = 1) -> SearchTask:
        with self._changed:
            self._jobs.append(job := SearchTask(steps, call, weight))
        return job

    def cancel(self, job: SearchTask) -> None:
        """The next step drops it."""
        job.is_cancelled = True

    def wait(self, job: SearchTask) -> None:
        """Raises what the search raised, or OutOfTimeError."""
        while self._takes_a_turn(job):
            try:
                if self.executor:
                    self.executor.submit(self._step).result()
                else:
                    self._step()
            finally:
                with self._changed:
                    self._is_stepping = False
                    self._changed.notify_all()
        if job.error:
            raise job.error

    def _takes_a_turn(self, job: SearchTask) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: job.is_done or not self._is_stepping)
            if not job.is_done:
                self._is_stepping = True
            return not job.is_done

    @torch.inference_mode()
    def _step(self) -> None:
        started, batch = time.monotonic(), self._next_batch()
        if not batch:
            wait([job.future for job in list(self._jobs) if job.future], IDLE_SECONDS, FIRST_COMPLETED)
        try:
            for job in batch:
                if not job.query:
                    self._advance(job, None)
            if asking := [job for job in batch if job.query]:
                assert self._runtime
                answers = self._runtime.run([job.query for job in asking if job.query])
                for job, answer in zip(asking, answers, strict=True):
                    self._advance(job, answer)
        except Exception as error:  # such as a lack of memory. The batch's caches are half written
            for job in batch:
                _end(job, error)
        except BaseException:  # Ctrl-C is for this thread alone
            for job in batch:
                _end(job, TransientError("The search was interrupted in another thread."))
            raise
        share = (time.monotonic() - started) / max(len(batch), 1)
        for job in batch:
            job.call.seconds += share
            if 2 * len(batch) >= self.batch_size:
                job.call.crowded_seconds += share

    def _next_batch(self) -> list[SearchTask]:
        with self._changed:
            for job in self._jobs:
                if job.is_cancelled or job.call.is_over:
                    _end(job, OutOfTimeError())
            self._jobs = [job for job in self._jobs if not job.is_done]
            batch = [job for job in self._jobs if job.query]
            waiting = [job for job in self._jobs if not job.query and (not job.future or job.future.done())]
        while waiting and sum(job.weight for job in batch) < self.batch_size:
            waiting.remove(job := min(waiting, key=lambda job: (job.call.due, job.call.rounds)))
            if not job.is_paused:
                job.call.rounds += 1
            batch.append(job)
        return batch

    @staticmethod
    def _advance(job: SearchTask, answer: list[Next] | None) -> None:
        try:
            step = job.steps.send(answer)  # type: ignore[arg-type]
            job.future = step if isinstance(step, Future) else None
            job.query = None if isinstance(step, Future) or step == PAUSE else step
            job.is_paused = step is not None and not job.query
        except StopIteration:
            _end(job, None)
        except Exception as error:  # one request's fault is no other's
            _end(job, error)


def _end(job: SearchTask, error: BaseException | None) -> None:
    if not job.is_done:
        job.steps.close()
        job.query, job.future, job.error, job.is_done = None, None, error, True
