"""Continuous batching: advances the searches of many requests together, and admits new ones as others end.

A search is a Python generator (see `writers.base.Steps`). It yields a query for the runtime at each decoding step, and
None between rounds, when it holds no cache and so can be put aside. A search whose drafts come from a server yields a
future, and is skipped until that is done.

The loop has no thread of its own. Threads that are blocked in `wait()` take turns to run `_step()`.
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

IDLE_SECONDS = 0.05  # how often to check for new requests and deadlines while every task waits for a server


@dataclass(eq=False)
class SearchTask:
    steps: Steps[None]
    call: Call
    weight: float = 1  # how much of one batch slot it takes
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
        self._tasks: list[SearchTask] = []  # in order of arrival. Those with a query are in mid-round
        self.executor: Executor | None = None  # a server runs steps on one thread, as torch has a pool for each

    def submit(self, steps: Steps[None], call: Call, weight: float = 1) -> SearchTask:
        """Queues a search. It advances only while some thread is in `wait()`."""
        with self._changed:
            self._tasks.append(task := SearchTask(steps, call, weight))
        return task

    def cancel(self, task: SearchTask) -> None:
        """Marks the task, so that the next step drops it."""
        task.is_cancelled = True

    def wait(self, task: SearchTask) -> None:
        """Runs the loop until the task is done. Raises what its search raised, or OutOfTimeError."""
        while self._takes_a_turn(task):
            try:
                if self.executor:
                    self.executor.submit(self._step).result()
                else:
                    self._step()
            finally:
                with self._changed:
                    self._is_stepping = False
                    self._changed.notify_all()
        if task.error:
            raise task.error

    def _takes_a_turn(self, task: SearchTask) -> bool:
        """Blocks until the task is done, and returns False, or until this thread may run a step, and returns True."""
        with self._changed:
            self._changed.wait_for(lambda: task.is_done or not self._is_stepping)
            if not task.is_done:
                self._is_stepping = True
            return not task.is_done

    @torch.inference_mode()
    def _step(self) -> None:
        """Advances every task of the next batch by one step, with one call of the runtime."""
        started, batch = time.monotonic(), self._next_batch()
        if not batch:
            wait([task.future for task in list(self._tasks) if task.future], IDLE_SECONDS, FIRST_COMPLETED)
        try:
            for task in batch:
                if not task.query:
                    self._advance(task, None)
            if asking := [task for task in batch if task.query]:
                assert self._runtime
                answers = self._runtime.run([task.query for task in asking if task.query])
                for task, answer in zip(asking, answers, strict=True):
                    self._advance(task, answer)
        except Exception as error:  # such as a lack of memory. The batch's caches are half written
            for task in batch:
                _end(task, error)
        except BaseException:  # Ctrl-C is for this thread alone
            for task in batch:
                _end(task, TransientError("The search was interrupted in another thread."))
            raise
        share = (time.monotonic() - started) / max(len(batch), 1)
        for task in batch:
            task.call.seconds += share
            if 2 * len(batch) >= self.batch_size:
                task.call.crowded_seconds += share

    def _next_batch(self) -> list[SearchTask]:
        """Returns the tasks that are in mid-round, topped up with waiting ones, earliest deadline first."""
        with self._changed:
            for task in self._tasks:
                if task.is_cancelled or task.call.is_over:
                    _end(task, OutOfTimeError())
            self._tasks = [task for task in self._tasks if not task.is_done]
            batch = [task for task in self._tasks if task.query]
            waiting = [task for task in self._tasks if not task.query and (not task.future or task.future.done())]
        while waiting and sum(task.weight for task in batch) < self.batch_size:
            waiting.remove(task := min(waiting, key=lambda task: (task.call.due, task.call.rounds)))
            if not task.is_paused:
                task.call.rounds += 1
            batch.append(task)
        return batch

    @staticmethod
    def _advance(task: SearchTask, answer: list[Next] | None) -> None:
        try:
            step = task.steps.send(answer)  # type: ignore[arg-type]
            task.future = step if isinstance(step, Future) else None
            task.query = None if isinstance(step, Future) or step == PAUSE else step
            task.is_paused = step is not None and not task.query
        except StopIteration:
            _end(task, None)
        except Exception as error:  # one request's error must not end the others
            _end(task, error)


def _end(task: SearchTask, error: BaseException | None) -> None:
    if not task.is_done:
        task.steps.close()
        task.query, task.future, task.error, task.is_done = None, None, error, True
