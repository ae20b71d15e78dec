"""Brings a version's data back from DVC's cache or remote. All of it works in the project's folder."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from wordpin.console import say
from wordpin.errors import CheckError, UserError
from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock, LockedFile
from wordpin.lineage.models import Model
from wordpin.lineage.versions import VersionRecord, local_records
from wordpin.paths import METRICS, PLANS, CorpusPaths, is_source
from wordpin.pipeline.flows.dvc import PLAN, default_remote, dvc, read_graph
from wordpin.pipeline.flows.remote_files import fetch_from_remote
from wordpin.pipeline.params import load_params
from wordpin.pipeline.plan import write_plans
from wordpin.pipeline.project.params_edit import with_removals_of
from wordpin.storage import md5_of, write_bytes

LOCK, PARAMS = Path("dvc.lock"), Path("params.yaml")


def restore(record: VersionRecord) -> None:
    """Makes the project's parameters, data and models those of a version, or changes nothing. Removals stay."""
    if changed := record.changed_files():
        raise UserError(f"{changed[0]} was changed. Delete {record.folder}, to fetch it again from MLflow.")
    before = {path: path.read_bytes() if path.exists() else None for path in (LOCK, PARAMS)}
    present = _checked_params()
    stored = (record.folder / PARAMS).read_bytes()
    restored = with_removals_of(present, stored) if present else stored
    try:
        write_bytes(PARAMS, restored)
        if missing := _fetch(record):
            raise UserError(f"{missing[0]} of {record.uri} is in neither DVC's cache nor its remote.")
    except BaseException:
        for path, content in before.items():
            path.unlink(missing_ok=True) if content is None else write_bytes(path, content)
        raise
    _check_out(record)
    say(f"Restored {record.uri}.")
    if restored != stored:
        say("params.yaml still leaves out the text that has been removed since, so `dvc repro` will train without it.")


def _checked_params() -> bytes | None:
    """Returns the present params.yaml, unless it has changes that restoring would lose."""
    if not PARAMS.exists():
        return None
    present = PARAMS.read_bytes()
    stored = ((record.folder / PARAMS).read_bytes() for record in local_records(Path()))
    is_changed = subprocess.run(["git", "status", "--porcelain", "--", PARAMS], capture_output=True).stdout
    if is_changed and not any(with_removals_of(present, each) == present for each in stored):
        raise UserError("params.yaml has changes that git does not have. Commit or discard them first.")
    return present


def fetched_held_out(record: VersionRecord) -> list[list[str]]:
    """A version's dev sentences, for the gate. A clone that did not build it fetches them from DVC's remote."""
    model, splits = Model(Path(), record.manifest, record), CorpusPaths(record.corpus).splits
    with suppress(CheckError):
        return model.held_out()
    if not default_remote():
        raise UserError(
            f"The gate needs the dev sentences of {record.uri}, which another clone built. Give the clones a DVC "
            "remote that they share, and run `wordpin retrain` in that one."
        )
    fetch_from_remote(next(out for out in needed_outputs(model.lock, record.corpus) if Path(out.path) == splits))
    return model.held_out()


def start_from(records: list[VersionRecord]) -> None:
    """Checks out the results of the version that leaves least to do, or of the first such.

    So text that a rejected version was trained on is not trained on again.
    """

    def changed_plans(record: VersionRecord) -> list[bool]:
        """Earliest stage first, since all that follow a changed one must run too."""
        record.restore_ancestor()
        write_plans(load_params(PARAMS))
        lock = Lock.load(record.folder / LOCK)
        deps = (dep for name in lock.upstream([f"bundle@{record.corpus}"]) for dep in lock.stages[name].deps)
        plans = [(Path(dep.path), dep.md5) for dep in deps if Path(dep.path).is_relative_to(PLANS)]
        return [not path.is_file() or md5_of(path) != md5 for path, md5 in plans]

    _fetch(nearest := min(records, key=changed_plans))
    _check_out(nearest)


def needed_outputs(lock: Lock, corpus: str, *, with_source: bool = False) -> list[LockedFile]:
    """Of `bundle` and its upstream stages: what DVC must hold for a version to be restored."""
    outs = (out for name in lock.upstream([f"bundle@{corpus}"]) if name != PLAN for out in lock.stages[name].outs)
    cached = [out for out in outs if out.md5 and not Path(out.path).is_relative_to(METRICS)]
    return [out for out in cached if with_source or not is_source(Path(out.path))]


def _fetch(record: VersionRecord) -> list[str]:
    """Returns the needed outputs that are still missing."""
    write_bytes(LOCK, (record.folder / LOCK).read_bytes())
    if default_remote():
        dvc("fetch", *locked_stages())
    cache = DvcCache(Path())
    return [out.path for out in needed_outputs(Lock.load(LOCK), record.corpus) if not cache.holds(out)]


def _check_out(record: VersionRecord) -> None:
    if (record.folder / METRICS).is_dir():
        shutil.copytree(record.folder / METRICS, METRICS, dirs_exist_ok=True)
    record.restore_ancestor()
    dvc("checkout", "--force", "--allow-missing", *locked_stages())


def locked_stages() -> list[str]:
    """The stages to name in DVC's commands, so that they leave the user's other tracked files alone."""
    locked = Lock.load(LOCK).stages
    return [name for name in read_graph() if name in locked]
