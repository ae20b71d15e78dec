"""Finds a model by its digest or version, and fetches its record if only the registry has it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.errors import CheckError, UserError
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.models import Model, bundle_folders, known_models
from wordpin.lineage.versions import VersionRecord

VERSION_URI = re.compile(r"models:/([A-Za-z][\w-]*)(?:/([\w-]+)|@([\w-]+))")


def fetch_records(root: Path, corpora: list[str]) -> None:
    """Downloads the records of versions that other clones have registered."""
    from wordpin.pipeline.tracking.registry import Registry
    from wordpin.pipeline.tracking.store import has_store

    for registry in filter(Registry.is_own, map(Registry, corpora if has_store() else [])):
        for version in filter(registry.has_record, registry.versions()):
            registry.record_of(version, root)


def model_with_digest(root: Path, digest: str) -> Model:
    for attempt in range(2):
        if found := [model for model in known_models(root) if model.manifest.digest == digest]:
            return found[0]
        if not attempt:
            fetch_records(root, active_corpora(root))
    raise UserError(f"This project has no model with the digest {digest!s:.16}. Work in the project that built it.")


def active_corpora(root: Path) -> list[str]:
    from wordpin.pipeline.params import load_params

    return load_params(root / "params.yaml").active


def model_named(root: Path, name: str) -> Model:
    """Finds the model that a bundle's folder, models:/NAME/VERSION or models:/NAME@ALIAS names."""
    if not name.startswith("models:"):
        return model_with_digest(root, Manifest.load(Path(name)).digest)
    if not (parts := VERSION_URI.fullmatch(name)):
        raise UserError(f"{name} is neither models:/NAME/VERSION nor models:/NAME@ALIAS.")
    corpus, number, alias = parts.groups()
    record = VersionRecord(corpus, number or f"@{alias}", root)
    if not record.folder.exists():
        from wordpin.pipeline.tracking.registry import Registry

        registry = Registry(corpus)
        numbered = (version for version in registry.versions() if str(version.version) == number)
        if not (version := registry.aliased(alias) if alias else next(numbered, None)):
            raise UserError(f"The registry has no {name}.")
        record = registry.record_of(version, root)
    return Model(root, record.manifest, record)


@contextmanager
def bundle_of(model: Model) -> Iterator[Path]:
    """Yields the folder of a model's bundle, from the workspace, DVC's cache or the registry."""
    for folder in bundle_folders(model.root):
        if Manifest.load(folder).digest == model.manifest.digest:
            yield folder
            return
    with tempfile.TemporaryDirectory() as temporary:
        try:
            for name in model.manifest.files:
                (Path(temporary) / name).parent.mkdir(parents=True, exist_ok=True)
                (Path(temporary) / name).write_bytes(model.file(f"generator/{name}").read_bytes())
            model.manifest.save(folder := Path(temporary))
        except CheckError:
            from wordpin.pipeline.tracking.registry import download_bundle

            folder = download_bundle(model.name, Path(temporary) / "download")
        yield folder
