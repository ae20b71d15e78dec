"""The *ancestor* is the version that a warm start carries on from.

`wordpin retrain` names it in a file beside the metrics, which is kept with each version. So a stage never depends on
which version happens to be the champion, and `dvc repro` gives the same result later.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.errors import UserError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock, LockedFile
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.storage import read_json, write_json


def name_ancestor(paths: CorpusPaths, ancestor: Manifest, lock: Lock | None = None) -> None:
    """Records the ancestor of the next training. With its `lock`, any clone that shares DVC's cache can find it."""
    md5 = lock and lock.stages[f"bundle@{paths.name}"].outs[0].md5
    write_json(
        paths.ancestor, {"digest": ancestor.digest, "md5": md5, "exclude": ancestor.parameters.get("exclude", [])}
    )


def named_ancestor(paths: CorpusPaths, exclude: list[str]) -> str | None:
    """Returns the ancestor's digest, or None if text has been excluded since, as the ancestor may have learned it."""
    if not paths.ancestor.exists():
        return None
    named = read_json(paths.ancestor)
    return named["digest"] if set(exclude) <= set(named["exclude"]) else None


@contextmanager
def bundle_with(digest: str, paths: CorpusPaths) -> Iterator[Path]:
    """Yields the folder of the bundle with this digest, from the champion's copy, DVC's cache or the registry."""
    with _found(digest, paths) as folder:
        manifest = Manifest.load(folder)
        if manifest.digest != digest or manifest.changed_files(folder):
            raise UserError(f"{folder}, which the writer is to carry on from, was changed.")
        yield folder


@contextmanager
def _found(digest: str, paths: CorpusPaths) -> Iterator[Path]:
    from wordpin.pipeline.tracking.registry import Registry, download_bundle  # MLflow takes seconds to import
    from wordpin.pipeline.tracking.store import has_store

    corpus, cache = paths.name, DvcCache(Path())
    if (CHAMPIONS / corpus).exists() and Manifest.load(CHAMPIONS / corpus).digest == digest:
        yield CHAMPIONS / corpus
    elif (md5 := read_json(paths.ancestor).get("md5")) and cache.holds(entry := LockedFile("bundle", md5, None)):
        with tempfile.TemporaryDirectory() as temporary:
            for name, own in (cache.files_of(entry) or {}).items():
                Path(temporary, name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(cache.path_of(own), Path(temporary, name))
            yield Path(temporary, entry.path)
    elif has_store() and (version := Registry(corpus).with_digest(digest)):
        with tempfile.TemporaryDirectory() as temporary:
            yield download_bundle(f"models:/{corpus}/{version.version}", Path(temporary))
    else:
        raise UserError(
            f"The writer is to carry on from {digest:.12}, which is neither here nor in the registry. Point "
            f"MLFLOW_TRACKING_URI at it, or delete {paths.ancestor} to start from the base."
        )
