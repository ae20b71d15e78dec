"""Takes text out of a corpus, says where it still is, and deletes the copies that nothing needs any more.

All of it works in the project's folder.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wordpin.audit.copies import files_holding, holds
from wordpin.audit.removal_targets import RemovalTarget
from wordpin.corpus.settings import SPLITS
from wordpin.errors import CheckError
from wordpin.lineage import removals
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.git import committed
from wordpin.lineage.lock import Lock
from wordpin.lineage.models import Model
from wordpin.lineage.pointers import pointer_of, remove_pointer, write_pointer
from wordpin.paths import LOCK, PARAMS
from wordpin.pipeline.flows.remote_files import added_by_hand, delete_from_remote, held_by_remotes
from wordpin.pipeline.project.params_edit import with_exclusions
from wordpin.pipeline.tracking.registry import Registry
from wordpin.pipeline.tracking.store import has_store
from wordpin.storage import write_bytes


def exclude(corpus: str, wanted: RemovalTarget, already: list[str]) -> None:
    """Adds the documents to `exclude`, and keeps the file's comments."""
    added, keys = sorted(wanted.places.keys() - set(already)), [f"{key:016x}" for key in sorted(wanted.keys)]
    if added or not set(keys) <= set(removals.in_force(corpus, already).get("keys", [])):
        removals.add_entry(corpus, "excluded", documents=sorted(wanted.places), keys=keys)
    if added:
        write_bytes(PARAMS, with_exclusions(PARAMS.read_bytes(), corpus, added))


@dataclass(frozen=True)
class Holders:
    """Finds the files, cached objects and versions that still hold the text."""

    corpus: str
    wanted: RemovalTarget
    models: list[Model]  # of every corpus, since they share DVC's cache
    in_use: set[str]  # the digests of the models that are served, or last built

    @cached_property
    def _cache(self) -> DvcCache:
        return DvcCache(Path())

    @cached_property
    def splits(self) -> dict[str, list[str] | None]:
        """Returns the splits of each model that hold the text, or None if its data is not available."""

        def of(model: Model) -> list[str] | None:
            try:
                return [name for name in SPLITS if holds(model.file(f"splits/{name}.parquet"), self.wanted)]
            except CheckError:
                return None

        return {model.name: of(model) for model in self.models if model.manifest.corpus == self.corpus}

    @cached_property
    def files(self) -> list[Path]:
        root = Path.cwd().resolve()
        found = {*files_holding(self.wanted, [root, self._cache.folder.resolve()]), *self.wanted.raw_files.values()}
        return sorted(path.relative_to(root) if path.is_relative_to(root) else path for path in found)

    @cached_property
    def versions_to_delete(self) -> list[Model]:
        return [m for m in self.models if self.splits.get(m.name) and m.record and m.manifest.digest not in self.in_use]

    @cached_property
    def _cached(self) -> set[str]:
        """Returns the MD5s of the files in DVC's cache that hold the text."""
        inside = (path for path in self.files if path.resolve().is_relative_to(self._cache.folder.resolve()))
        return {path.parent.name + path.name for path in inside} | set(self.wanted.raw_files)

    @cached_property
    def _objects_to_delete(self) -> set[str]:
        """Returns the cached objects that hold the text or were made from it, unless a kept model needs them."""
        kept = [model for model in self.models if model not in self.versions_to_delete]
        workspace = self._objects_of([Lock.load(LOCK)] if LOCK.exists() else []) | added_by_hand(self._cache)
        needed = self._objects_of([model.lock for model in kept if self.splits.get(model.name, [self.corpus]) != []])
        made = self._objects_of([model.lock for model in self.versions_to_delete])
        return (made - self._objects_of([model.lock for model in kept]) | self._cached) - workspace - needed

    @cached_property
    def _remotes(self) -> dict[str, set[str] | None]:
        return held_by_remotes(self._cached | self._objects_to_delete)

    @property
    def is_complete(self) -> bool:
        return None not in (*self.splits.values(), *self._remotes.values())

    def lines(self) -> Iterator[str]:
        for model in self.models:
            if (splits := self.splits.get(model.name, [])) is None:
                yield f"version  {model.name} was not checked, since its data is not here. `wordpin restore` fetches it"
            elif splits:
                use = "trained on it" if "train" in splits else f"has it in {' and '.join(splits)}"
                yield f"version  {model.name} {use}, and so do its copies in MLflow"
        for path in self.files:
            kind = "cache" if path.resolve().is_relative_to(self._cache.folder.resolve()) else "file"
            yield f"{'record' if path.parts[:2] == ('.wordpin', 'versions') else kind:9}{path}"
        for name in committed([path for path in self.files if not path.is_absolute()]):
            yield f"git      {name} is committed. Only rewriting git's history, in every clone, takes it out of there"
        for name, held in self._remotes.items():
            if held is None or held & self._cached:
                state = "could not be reached" if held is None else f"has {len(held & self._cached)} of these files"
                yield f"remote   {name} {state}"

    def to_delete(self) -> list[str]:
        cached = [md5 for md5 in self._objects_to_delete if self._cache.path_of(md5).is_file()]
        made = set(cached) - self._cached
        remote = {name: len(held & self._objects_to_delete) for name, held in self._remotes.items() if held}
        return [
            *(
                f"{model.name}: its record, and its model and run's files in MLflow"
                for model in self.versions_to_delete
            ),
            *(f"{md5} in DVC's cache, which holds the text" for md5 in sorted(self._cached.intersection(cached))),
            *([f"{len(made)} files of those versions in DVC's cache"] if made else []),
            *(f"{count} files of the remote {name}" for name, count in remote.items() if count),
        ]

    def purge(self) -> Path:
        """Deletes the copies, and returns the path of the removal's record.

        The versions' records go last. They name everything else, so an interrupted purge can be run again.
        """
        deleted, objects = self.to_delete(), self._objects_to_delete
        for name, held in self._remotes.items():
            delete_from_remote(name, objects.intersection(held or ()))
        registry = Registry(self.corpus) if has_store() else None
        for model in self.versions_to_delete:
            if registry and registry.is_own() and (version := registry.with_digest(model.manifest.digest)):
                registry.delete(version)
        for md5 in objects:
            self._cache.path_of(md5).unlink(missing_ok=True)
        doomed = [model.record for model in self.versions_to_delete]
        for record in filter(None, (model.record for model in self.models)):
            if record in doomed:
                remove_pointer(record)
                shutil.rmtree(record.folder)
            elif pointer_of(record).exists():  # its links would keep a raw file that has left the cache
                write_pointer(record)
        digests = [model.manifest.digest for model in self.versions_to_delete]
        facts = {"documents": sorted(self.wanted.places), "deleted": deleted, "models": digests, "md5": sorted(objects)}
        return removals.add_entry(self.corpus, "purged", **facts)

    def _objects_of(self, locks: list[Lock]) -> set[str]:
        outs = {out for lock in locks for stage in lock.stages.values() for out in stage.outs if out.md5}
        return {md5 for out in outs for md5 in (out.md5, *(self._cache.files_of(out) or {}).values())}
