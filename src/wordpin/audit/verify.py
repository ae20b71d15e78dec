"""Hashes every artifact again. Unlike `dvc status`, it trusts no timestamp, and it names the file that changed."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from wordpin.console import say
from wordpin.errors import TransientError, UserError
from wordpin.lineage.cache import DvcCache, folder_md5
from wordpin.lineage.lock import Lock, LockedFile
from wordpin.lineage.manifest import MANIFEST, MANIFEST_VERSION, SIGNATURE, Manifest
from wordpin.lineage.models import Model, bundle_folders, known_models
from wordpin.lineage.signing import signature_fault
from wordpin.paths import (
    LOCK,
    METRICS,
    PARAMS,
    PLAN,
    REMOVALS,
    CorpusPaths,
    built_generators,
    champions,
    is_source,
    served_model,
)
from wordpin.pipeline.flows.dvc import read_graph
from wordpin.pipeline.graph.dvc_yaml import current_params
from wordpin.pipeline.graph.template import is_upgraded
from wordpin.pipeline.params import load_params
from wordpin.pipeline.plan import plans
from wordpin.pipeline.staleness import changed_sources
from wordpin.storage import md5_of, read_json, read_versioned_json, sha256_of

NOT_HASHED = {SIGNATURE, ".git", "__pycache__"}


class Verifier:
    """Checks the project in the current folder. Each method yields the problems that it finds."""

    def __init__(self, key: Path | None = None) -> None:
        """If a public `key` is given, the served bundles must be signed with it."""
        self._cache, self._hashes, self._key = DvcCache(Path()), dict[Path, str](), key
        self._elsewhere: set[str] = set()

    @property
    def files_hashed(self) -> int:
        return len(self._hashes)

    def workspace(self) -> Iterator[str]:
        lock, graph, changed = Lock.load(LOCK), read_graph(), list[LockedFile]()
        for name, node in graph.items():
            stage = lock.stages.get(name)
            if not stage:
                yield f"{name} has not been run: dvc.lock does not list it"
                continue
            locked = stage.command, {dep.path for dep in stage.deps}, {out.path for out in stage.outs}
            if locked != (node.command, set(node.deps), set(node.outs)):
                yield f"{name} is stale: dvc.yaml and dvc.lock describe it differently"
            for out in filter(LockedFile.is_hashed, stage.outs):
                if not Path(out.path).exists() and self._is_elsewhere(out):
                    changed.append(out)
                elif problems := list(self._output(out, lock)):
                    changed.append(out)
                    yield from problems
            # The inputs of these two are compared below, where a comment does not count and each file is named.
            for dep in (
                filter(LockedFile.is_hashed, stage.deps) if name.partition("@")[0] not in (PLAN, "fetch") else ()
            ):
                if not any(out.overlaps(dep.path) for out in changed) and self._md5(Path(dep.path)) != dep.md5:
                    yield f"{name} is stale: {dep.path} is not what dvc.lock says it read"
        yield from _stale_sources()
        yield from _stale_plans()
        for folder in bundle_folders(Path()):
            if not any(out.overlaps((folder / MANIFEST).as_posix()) for out in changed):
                yield from _bundle(folder)
        if self._key:
            yield from self._signatures(self._key)

    def _signatures(self, key: Path) -> Iterator[str]:
        if not (corpora := built_generators(Path()) | champions(Path())):
            yield "There is no generator here, so none is signed"
        served = list(map(served_model, corpora))
        # A build that is not served need not be signed, but a signature that it has must hold.
        for folder in bundle_folders(Path()):
            if folder not in served and (folder / SIGNATURE).exists() and (fault := signature_fault(folder, key)):
                yield f"{folder} {fault}"
        for folder in served:
            if fault := signature_fault(folder, key):
                yield f"{folder} {fault}"
            elif folder.name == "generator":
                signed = filter(self._is_expected, _manifest_hashes(Manifest.load(folder)))
                lost = (name for name in signed if not Path(name).is_file())
                yield from (f"{name} is signed for, and is missing" for name in lost)
            else:
                manifest = Manifest.load(folder)
                # The workspace may hold later data, so the signed hashes are checked against the cache.
                models = [model for model in known_models(Path()) if model.manifest.digest == manifest.digest]
                yield from self.version(models[0]) if models else [f"{folder} has no record of its data"]

    def version(self, model: Model) -> Iterator[str]:
        """Checks a version's data in DVC's cache, and its bundle in the registry."""
        lock, corpus = model.lock, model.manifest.corpus
        last = [name for stage in ("bundle", "generator_metrics") if (name := f"{stage}@{corpus}") in lock.stages]
        found: dict[str, Path] = {}
        for out in (out for name in lock.upstream(last) if name != PLAN for out in lock.stages[name].outs if out.md5):
            files = self._cache.files_of(out)
            if files is None and not self._is_elsewhere(out):
                yield f"{out.path} of {model.name} is missing: DVC's cache has no sound listing of it"
            for path, md5 in (files or {}).items():
                kept = lock.path.parent / path if Path(path).is_relative_to(METRICS) else self._cache.path_of(md5)
                if self._md5(kept) == md5:
                    found[path] = kept
                else:
                    yield f"{path} of {model.name} {'was changed' if kept.exists() else 'is missing'}: {kept}"
        for path, digest in _manifest_hashes(model.manifest).items():
            is_in_bundle = path.startswith(f"{CorpusPaths(corpus).generator}/")
            if self._key and path not in found and not is_in_bundle and self._is_expected(path):
                yield f"{path} of {model.name} is signed for, and its dvc.lock leads to no such file"
            if path in found and sha256_of(found[path]) != digest:
                yield f"{path} of {model.name} is not the file that its manifest names"
        if model.record:
            yield from (f"{path} of {model.name} was changed, added or lost" for path in model.record.changed_files())
            stored = found.get((CorpusPaths(corpus).generator / MANIFEST).as_posix())
            if stored and read_versioned_json(stored, MANIFEST_VERSION)[1]["digest"] != model.manifest.digest:
                yield f"{model.record.folder / MANIFEST} is not the manifest that its dvc.lock names"
            if model.record.name.isdecimal():
                yield from _registered(model, self._key)
            elif self._key:
                yield f"{model.name} is not in the registry, which holds the signatures"

    def _is_elsewhere(self, out: LockedFile) -> bool:
        """Whether these are raw files that this clone never had, since they are not pushed. If so, it says that."""
        if not is_source(Path(out.path)) or self._cache.path_of(out.md5).exists():
            return False
        if out.path not in self._elsewhere:
            say(f"The raw files in {out.path} were not checked, since this clone does not have them.")
        self._elsewhere.add(out.path)
        return True

    def _is_expected(self, name: str) -> bool:
        return not any(Path(name).is_relative_to(folder) for folder in self._elsewhere)

    def _output(self, out: LockedFile, lock: Lock) -> Iterator[str]:
        path = Path(out.path)
        if self._md5(path) == out.md5:
            if out.size not in (None, sum(file.stat().st_size for file in _files_at(path))):
                yield f"{lock.path} has a wrong size for {out.path}"
            return
        expected, present = self._cache.files_of(out), {file.as_posix() for file in _files_at(path)}
        for name in sorted({*expected, *present} if expected else [out.path]):
            if not Path(name).exists():
                yield f"{name} is missing"
            elif expected and name not in expected:
                yield f"{name} was added to {out.path}"
            elif not expected or self._md5(Path(name)) != expected[name]:
                yield f"{name} was changed: it does not match {lock.path}"

    def _md5(self, path: Path) -> str | None:
        """Returns the MD5 of a file or a folder as DVC computes it."""
        if path.is_dir():
            return folder_md5({file.relative_to(path).as_posix(): self._md5(file) for file in _files_at(path)})
        if path.is_file() and path not in self._hashes:
            self._hashes[path] = md5_of(path)
        return self._hashes.get(path)


def _files_at(path: Path) -> list[Path]:
    """Returns the files that DVC hashes for a path."""
    files = (file for file in (path, *path.rglob("*")) if file.is_file())
    return [file for file in files if NOT_HASHED.isdisjoint(file.relative_to(path).parts)]


def _manifest_hashes(manifest: Manifest) -> dict[str, str]:
    paths = CorpusPaths(manifest.corpus)
    groups = {paths.source: manifest.sources.sha256, paths.data: manifest.splits, paths.generator: manifest.files}
    return {(folder / name).as_posix(): digest for folder, files in groups.items() for name, digest in files.items()}


def _bundle(folder: Path) -> Iterator[str]:
    """Checks a bundle against its manifest's SHA-256 hashes: DVC's MD5 can be forged."""
    try:
        manifest = Manifest.load(folder)
    except UserError as error:
        yield str(error)
        return
    yield from (f"{path} is not the file that {folder / MANIFEST} names" for path in manifest.changed_files(folder))
    for name, digest in _manifest_hashes(manifest).items() if folder.name == "generator" else ():
        if "/generator/" not in name and Path(name).is_file() and sha256_of(Path(name)) != digest:
            yield f"{name} is not the file that {folder / MANIFEST} names"


def _registered(model: Model, key: Path | None) -> Iterator[str]:
    from wordpin.pipeline.tracking.registry import download_bundle

    with tempfile.TemporaryDirectory() as temporary:
        try:
            folder = download_bundle(model.name, Path(temporary))
        except TransientError as error:
            if key:
                yield f"The signature of {model.name} is in the registry, which cannot be used"
            say(f"The registry's own copy was not checked. {error}")
            return
        except UserError as error:
            yield str(error)
            return
        changed = [path.relative_to(folder).as_posix() for path in model.manifest.changed_files(folder)]
        try:
            if Manifest.load(folder).digest != model.manifest.digest:
                changed.append(MANIFEST)
        except UserError:
            changed.append(MANIFEST)
        yield from (f"{name} of {model.name} was changed, added or lost in the registry" for name in changed)
        if key and (fault := signature_fault(folder, key)):
            yield f"{model.name} {fault}"


def _stale_sources() -> Iterator[str]:
    with suppress(UserError):  # `_stale_plans` reports a params.yaml that cannot be read
        params = load_params(PARAMS)
        for corpus in params.active:
            if (record := CorpusPaths(corpus).source_record).exists():
                for name in changed_sources(params.corpora[corpus].source, read_json(record)["sha256"]):
                    yield f"the source file {name} was changed, added or removed, so fetch of {corpus} is stale"


def _stale_plans() -> Iterator[str]:
    """Plans hold the settings and the fingerprints of the code, so making them again shows what has changed."""
    if not is_upgraded():
        say("Settings and code were not compared, since an earlier release built this project.")
        return
    causes: dict[str, list[str]] = {}
    try:
        for step, plan in plans(current_params()):
            path = Path(step.filled(step.plan))
            for keys in _differences(read_json(path) if path.exists() else plan, plan, ()):
                causes.setdefault(_cause(keys), []).append(f"{path.stem} of {step.corpus}")
    except UserError as error:
        yield str(error)
    for cause, stages in causes.items():
        yield f"{cause}, so {stages[0]} is stale" + (f", and {len(stages) - 1} more" if len(stages) > 1 else "")


def _differences(old: Any, new: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*keys, key))
    elif old != new:
        yield keys


def _cause(keys: tuple[str, ...]) -> str:
    match keys:
        case ("settings", "revision"):
            return "the base model's revision has changed"
        case ("settings", "critic"):
            return "the critic, or the choice to use it, has changed"
        case ("settings", "ancestor"):
            return "the writer's ancestor has changed"
        case ("settings", "forgotten", _):
            return f"the record in {REMOVALS}/ has changed"
        case ("code", module):
            return f"the code of {module} has changed"
        case ("settings", "sheets", name):
            return f"the rating sheet {name} was changed, added or removed"
    return f"{'.'.join(keys[1:])} has changed in params.yaml"
