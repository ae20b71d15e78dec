"""Sends a version's data to DVC's remote, and brings it back. All of it works in the project's folder."""

import shutil
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.lineage.cache import Cache
from wordpin.lineage.lock import Lock
from wordpin.lineage.manifest import MANIFEST, Manifest
from wordpin.lineage.registry import Registry
from wordpin.lineage.versions import Record, local_records
from wordpin.operations.graph import PLAN, default_remote, dvc, read_graph
from wordpin.paths import METRICS, CorpusPaths
from wordpin.storage import write_bytes

LOCK, PARAMS = Path("dvc.lock"), Path("params.yaml")
PUSHED_TAG = "pushed_to"


def push_once(registry: Registry) -> None:
    """Pushes the workspace's version, even a rejected one, so that any version can be restored."""
    bundle, remote = CorpusPaths(registry.corpus).generator, default_remote()
    version = registry.with_digest(Manifest.load(bundle).digest) if remote and (bundle / MANIFEST).exists() else None
    if version and version.tags.get(PUSHED_TAG) != remote:
        dvc("push", *_locked_stages())
        registry.tag(version, {PUSHED_TAG: remote})


def restore(record: Record) -> None:
    """Makes the project's parameters, data and models those of a version, or changes nothing."""
    if changed := record.changed_files():
        raise UserError(f"{changed[0]} was changed. Delete {record.folder}, to fetch it again from MLflow.")
    before = {path: path.read_bytes() if path.exists() else None for path in (LOCK, PARAMS)}
    is_stored = before[PARAMS] in [(other.folder / PARAMS).read_bytes() for other in local_records(Path())]
    if not is_stored and subprocess.run(["git", "status", "--porcelain", "--", PARAMS], capture_output=True).stdout:
        raise UserError("params.yaml has changes that git does not have. Commit or discard them first.")
    excluded = _exclusions(record.corpus)
    try:
        write_bytes(PARAMS, (record.folder / PARAMS).read_bytes())
        if missing := _fetch(record):
            raise UserError(f"{missing[0]} of {record.uri} is in neither DVC's cache nor its remote.")
    except BaseException:
        for path, content in before.items():
            path.unlink(missing_ok=True) if content is None else write_bytes(path, content)
        raise
    _check_out(record)
    say(f"Restored {record.uri}.")
    if lost := excluded - _exclusions(record.corpus):
        say(f"Its params.yaml does not exclude {', '.join(sorted(lost))}. Add that again before you retrain.")


def start_from(record: Record) -> None:
    """Checks out a version's available results, so that only later changes make stages stale."""
    _fetch(record)
    _check_out(record)


def _fetch(record: Record) -> list[str]:
    """Returns the outputs of `bundle` and its upstream stages that are still missing."""
    write_bytes(LOCK, (record.folder / LOCK).read_bytes())
    if default_remote():
        dvc("fetch", *_locked_stages())
    lock, cache = Lock.load(LOCK), Cache(Path())
    outs = [
        out for name in lock.upstream([f"bundle@{record.corpus}"]) if name != PLAN for out in lock.stages[name].outs
    ]
    return [out.path for out in outs if not Path(out.path).is_relative_to(METRICS) and not cache.holds(out)]


def _check_out(record: Record) -> None:
    if (record.folder / METRICS).is_dir():
        shutil.copytree(record.folder / METRICS, METRICS, dirs_exist_ok=True)
    dvc("checkout", "--force", "--allow-missing", *_locked_stages())


def _locked_stages() -> list[str]:
    """The stages to name in DVC's commands, so that they leave the user's other tracked files alone."""
    locked = Lock.load(LOCK).stages
    return [name for name in read_graph() if name in locked]


def _exclusions(corpus: str) -> set[str]:
    return set(YAML(typ="safe").load(PARAMS)["corpora"].get(corpus, {}).get("exclude", []))
