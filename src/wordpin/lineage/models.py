"""Lists a project's models, and finds each one's data in the workspace or in DVC's cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from wordpin.errors import CheckError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.learned import LEARNED, load_learned
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import MANIFEST, Manifest
from wordpin.lineage.versions import HELD_OUT, VersionRecord, held_out_of, local_records
from wordpin.paths import CorpusPaths, built_generators, champions
from wordpin.storage import sha256_of


@dataclass(frozen=True)
class Model:
    """A generator that this project has built or registered."""

    root: Path
    manifest: Manifest
    record: VersionRecord | None  # None for one that was never registered

    @property
    def name(self) -> str:
        return self.record.uri if self.record else CorpusPaths(self.manifest.corpus).generator.as_posix()

    @cached_property
    def lock(self) -> Lock:
        return Lock.load((self.record.folder if self.record else self.root) / "dvc.lock")

    @cached_property
    def _cache(self) -> DvcCache:
        return DvcCache(self.root)

    def file(self, name: str, in_bundle: str | None = None) -> Path:
        """Returns a file of the corpus's folder, such as splits/train.parquet, as it was when this model was built."""
        manifest, path = self.manifest, (CorpusPaths(self.manifest.corpus).data / name).as_posix()
        wanted = manifest.splits.get(name) or manifest.files[in_bundle or name.removeprefix("generator/")]
        for copy in self._copies(path):
            if copy.is_file() and sha256_of(copy) == wanted:
                return copy
        raise CheckError(f"{path}, as it was for {self.name}, is not in DVC's cache. `wordpin restore` fetches it.")

    def learned(self) -> dict[str, NDArray[np.bool_]] | None:
        """Returns the rows of the encoded train split that each part of the writer learned, if they are known."""
        return load_learned(self.file(f"generator/{LEARNED}")) if LEARNED in self.manifest.files else None

    def held_out(self) -> list[list[str]]:
        """The gate's sample of its dev sentences. Only the clone that built it has that in the record."""
        sample = self.record and self.record.folder / HELD_OUT
        return held_out_of(sample if sample and sample.exists() else self.file("splits/dev.parquet"))

    def _copies(self, path: str) -> Iterator[Path]:
        yield self.root / path
        if not find_spec("dvc") or not (self.root / ".dvc").is_dir():  # a serve-only install has the workspace alone
            return
        outs = (out for stage in self.lock.stages.values() for out in stage.outs)
        for out in outs:
            if PurePosixPath(path).is_relative_to(out.path) and (md5 := (self._cache.files_of(out) or {}).get(path)):
                yield self._cache.path_of(md5)


def bundle_folders(root: Path) -> list[Path]:
    folders = [*built_generators(root).values(), *champions(root).values()]
    return [folder for folder in folders if (folder / MANIFEST).exists()]


def known_models(root: Path) -> list[Model]:
    """Returns every version that has a record here, and then any generator in the workspace that is not among them."""
    models = [Model(root, record.manifest, record) for record in local_records(root)]
    digests = {model.manifest.digest for model in models}
    built = [Manifest.load(folder) for folder in built_generators(root).values() if (folder / MANIFEST).exists()]
    return models + [Model(root, manifest, None) for manifest in built if manifest.digest not in digests]
