"""The model that a server answers with. A new champion is loaded beside the old one, which serves until it is ready."""

import threading
from collections.abc import Callable
from pathlib import Path

from wordpin.console import say
from wordpin.generator.service import HUB_PREFIX, REGISTRY_PREFIX, Service
from wordpin.lineage.manifest import Manifest

FOLDER_SECONDS, REGISTRY_SECONDS = 1, 10  # between looks


class Served:
    def __init__(self, locate: Callable[[], str], load: Callable[[str], Service]) -> None:
        """`locate` is asked again and again, since a project's first champion has another folder than its build."""
        self._locate, self._load, self._stopped = locate, load, threading.Event()
        self._last_problem = ""
        self.service = load(locate())

    def watch(self) -> None:
        model = self._locate()
        seconds = REGISTRY_SECONDS if model.startswith(REGISTRY_PREFIX) else FOLDER_SECONDS
        while not model.startswith(HUB_PREFIX) and not self._stopped.wait(seconds):
            self.refresh()

    def stop(self) -> None:
        self._stopped.set()

    def refresh(self) -> None:
        try:
            if _digest_of(model := self._locate()) not in (None, self.service.digest):
                self.service, self._last_problem = self._load(model), ""
                say(f"Now serving {self.service.digest:.16}.")
        except Exception as error:  # whatever is wrong with the next model, the present one still works
            if str(error) != self._last_problem:
                say(f"wordpin: Still serving {self.service.digest:.16}. {error}")
            self._last_problem = str(error)


def _digest_of(model: str) -> str | None:
    if not model.startswith(REGISTRY_PREFIX):
        return Manifest.load(Path(model).expanduser()).digest
    from wordpin.lineage.registry import DIGEST_TAG, Registry

    corpus, _, alias = model.removeprefix(REGISTRY_PREFIX).partition("@")
    version = Registry(corpus).aliased(alias) if alias else None
    return version and version.tags.get(DIGEST_TAG)
