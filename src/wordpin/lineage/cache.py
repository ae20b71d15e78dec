"""Reads DVC's cache, which keeps every version of every output under its MD5."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from wordpin.lineage.lock import Lock, LockedFile
from wordpin.paths import PLANS
from wordpin.storage import md5_of


def folder_md5(files: Mapping[str, str | None]) -> str:
    """Computes a folder's MD5 as DVC does, from the relative name and the MD5 of each file."""
    listing = json.dumps([{"md5": files[name], "relpath": name} for name in sorted(files)])
    return hashlib.md5(listing.encode(), usedforsecurity=False).hexdigest() + ".dir"


class DvcCache:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _store(self) -> Any:
        from dvc.repo import Repo

        with Repo(str(self._root)) as repo:
            return repo.cache.local

    @property
    def folder(self) -> Path:
        return Path(self._store.path)

    def path_of(self, md5: str) -> Path:
        return Path(self._store.oid_to_path(md5))

    def files_of(self, entry: LockedFile) -> dict[str, str] | None:
        """Returns the path and MD5 of each file of an output, or None if its listing is missing or was changed."""
        if not entry.md5.endswith(".dir"):
            return {entry.path: entry.md5}
        listing = self.path_of(entry.md5)
        if not listing.is_file() or f"{md5_of(listing)}.dir" != entry.md5:
            return None
        return {f"{entry.path}/{file['relpath']}": file["md5"] for file in json.loads(listing.read_bytes())}

    def holds(self, entry: LockedFile) -> bool:
        files = self.files_of(entry)
        return files is not None and all(self.path_of(md5).is_file() for md5 in files.values())

    def broken_links(self, lock: Lock, stages: list[str]) -> list[str]:
        """Describes each input that differs from what an earlier stage wrote, as after an interrupted run."""
        return [
            f"{name} read an earlier {dep.path}"
            for name in stages
            for dep in filter(LockedFile.is_hashed, lock.stages[name].deps)
            if not Path(dep.path).is_relative_to(PLANS) and self._as_written(lock, dep) not in (None, dep.md5)
        ]

    def _as_written(self, lock: Lock, dep: LockedFile) -> str | None:
        files: dict[str, str] = {}
        for out in (
            out for maker in lock.makers(dep.path) for out in lock.stages[maker].outs if out.overlaps(dep.path)
        ):
            if out.path == dep.path:
                return out.md5
            if (listed := self.files_of(out)) is None:
                return None
            files |= listed
        if not dep.md5.endswith(".dir"):
            return files.get(dep.path)
        inside = (name for name in files if PurePosixPath(name).is_relative_to(dep.path))
        return folder_md5({name.removeprefix(f"{dep.path}/"): files[name] for name in inside}) if files else None
