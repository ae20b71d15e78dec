"""The *ancestor* is the version that a warm start carries on from.

`wordpin retrain` names it in a file beside the metrics, which is kept with each version. So a stage never depends on
which version happens to be the champion, and `dvc repro` gives the same result later.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.errors import UserError
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.storage import read_json, write_json

DESCENT = "descent.json"  # in a writer's folder: its recipe, and the digests of its ancestors, latest first


def name_ancestor(paths: CorpusPaths, ancestor: Manifest) -> None:
    write_json(paths.ancestor, {"digest": ancestor.digest, "exclude": ancestor.parameters.get("exclude", [])})


def named_ancestor(paths: CorpusPaths, exclude: list[str]) -> str | None:
    """None after a removal, which must not need a version that may since have been purged."""
    if not paths.ancestor.exists():
        return None
    named = read_json(paths.ancestor)
    return named["digest"] if set(exclude) <= set(named["exclude"]) else None


def ancestors_in(writer: Path) -> list[str]:
    return read_json(writer / DESCENT)["ancestors"] if (writer / DESCENT).exists() else []


@contextmanager
def bundle_with(digest: str, corpus: str) -> Iterator[Path]:
    """From the champion's copy, DVC's cache or the registry."""
    with _found(digest, corpus) as folder:
        manifest = Manifest.load(folder)
        if manifest.digest != digest or manifest.changed_files(folder):
            raise UserError(f"{folder}, which the writer is to carry on from, was changed.")
        yield folder


@contextmanager
def _found(digest: str, corpus: str) -> Iterator[Path]:
    from wordpin.lineage.models import known_models
    from wordpin.lineage.registry import Registry, download_bundle
    from wordpin.lineage.store import has_store

    if (CHAMPIONS / corpus).exists() and Manifest.load(CHAMPIONS / corpus).digest == digest:
        yield CHAMPIONS / corpus
    elif known := [model for model in known_models(Path()) if model.record and model.manifest.digest == digest]:
        with known[0].bundle() as folder:
            yield folder
    elif has_store() and (version := Registry(corpus).with_digest(digest)):
        with tempfile.TemporaryDirectory() as temporary:
            yield download_bundle(f"models:/{corpus}/{version.version}", Path(temporary))
    else:
        raise UserError(
            f"The writer is to carry on from {digest:.12}, which is neither here nor in the registry. Point "
            f"MLFLOW_TRACKING_URI at it, or delete {CorpusPaths(corpus).ancestor} to start from the base."
        )
