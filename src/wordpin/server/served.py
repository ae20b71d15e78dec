"""Holds the model that a server answers with, and swaps in each new champion.

A new champion is loaded beside the old one, which keeps serving until the new one is ready.
"""

import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from wordpin.console import say
from wordpin.generation.service import Service
from wordpin.generation.writers.registry import is_standalone
from wordpin.lineage.manifest import Manifest
from wordpin.loading import REGISTRY_PREFIX
from wordpin.startup import return_freed_memory

FOLDER_SECONDS, REGISTRY_SECONDS = 1, 10  # These are the intervals between checks for a new champion.
RETRY_SECONDS = 300  # A model that failed to load is tried again after this time, or when its files change.


class ServedModel:
    def __init__(self, locate: Callable[[], str], load: Callable[[str], Service]) -> None:
        """`locate` returns where the model is now.

        It is called at every check, because a project's first champion is in another folder than the build that was
        served before it.
        """
        self._locate, self._load, self._stopped = locate, load, threading.Event()
        # The old model and the new one run their steps on this one thread, so they never compete for the cores.
        self._step_executor = ThreadPoolExecutor(1)
        self._last_problem, self.swaps, self.failures = "", 0, 0
        # This is the state of the model that failed to load, and the time.
        self._failed: tuple[object, float] = None, 0
        self._retired: list[weakref.ref[object]] = []
        self.service = self._loaded(locate())

    def watch(self) -> None:
        model = self._locate()
        seconds = REGISTRY_SECONDS if model.startswith(REGISTRY_PREFIX) else FOLDER_SECONDS
        while not is_standalone(model) and not self._stopped.wait(seconds):
            self.refresh()

    def stop(self) -> None:
        self._stopped.set()

    def refresh(self) -> None:
        try:
            self._swap_if_new(self._locate())
        except Exception as error:  # Whatever is wrong with the new model, the present one still works.
            if str(error) != self._last_problem:
                self.failures += 1
                say(f"wordpin: Still serving {self.service.digest:.16}. {error}")
            self._last_problem = str(error)
        if self._retired:  # Calls that began with the old model keep it in memory until they end.
            return_freed_memory()
            self._retired = [writer for writer in self._retired if writer()]

    def _swap_if_new(self, model: str) -> None:
        if (digest := _digest_of(model)) in (None, self.service.digest):
            return
        state = digest, _file_times(model)
        if state == self._failed[0] and time.monotonic() < self._failed[1] + RETRY_SECONDS:
            return
        try:
            service = self._loaded(model)
        except Exception:
            self._failed = state, time.monotonic()
            raise
        self._retired.append(weakref.ref(self.service.writer))
        self.service, self._last_problem, self.swaps = service, "", self.swaps + 1
        say(f"Now serving {self.service.digest:.16}.")

    def _loaded(self, model: str) -> Service:
        service = self._load(model)
        service.loop.executor = self._step_executor
        return_freed_memory()
        return service


def _digest_of(model: str) -> str | None:
    if not model.startswith(REGISTRY_PREFIX):
        return Manifest.load(Path(model).expanduser()).digest
    from wordpin.pipeline.tracking.registry import DIGEST_TAG, Registry

    corpus, _, alias = model.removeprefix(REGISTRY_PREFIX).partition("@")
    version = Registry(corpus).aliased(alias) if alias else None
    return version and version.tags.get(DIGEST_TAG)


def _file_times(model: str) -> dict[Path, int]:
    """Returns the change time of each file of a bundle, which shows when it has been repaired or signed.

    A model in the registry has no files here.
    """
    return {path: path.lstat().st_ctime_ns for path in Path(model).expanduser().rglob("*")}
