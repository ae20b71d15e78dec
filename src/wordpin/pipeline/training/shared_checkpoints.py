"""Copies checkpoints to DVC's remote, so that another worker can carry on if this one dies."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wordpin.console import say
from wordpin.storage import atomically

FOLDER = "wordpin-checkpoints"


@dataclass(frozen=True)
class SharedCheckpoints:
    _files: Any  # DVC's file system for the remote
    _folder: str

    @classmethod
    def of(cls, local: Path) -> Self | None:
        """Returns the shared copy of one stage's checkpoints, or None if the project has no remote."""
        from dvc.repo import Repo

        with Repo() as repo:
            remote = repo.cloud.get_remote() if repo.config["core"].get("remote") else None
        return remote and cls(remote.fs, posixpath.join(remote.path, FOLDER, *local.parts[-2:]))

    def download(self, path: Path) -> None:
        with _if_possible():
            if self._files.exists(source := posixpath.join(self._folder, path.name)):
                with atomically(path) as partial:
                    self._files.get_file(source, str(partial))

    def upload(self, path: Path) -> None:
        with _if_possible():
            self._files.put_file(str(path), posixpath.join(self._folder, path.name))

    def clear(self) -> None:
        with _if_possible():
            if self._files.exists(self._folder):
                self._files.rm(self._folder, recursive=True)


@contextmanager
def _if_possible() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each kind of remote has errors of its own, and none is a reason to stop training
        say(f"Checkpoints cannot be shared through DVC's remote just now: {error!s:.200}")
