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
from wordpin.lineage.pointers import write_pointer
from wordpin.lineage.versions import VersionRecord, local_records
from wordpin.paths import GRAPH, LOCK, METRICS, PARAMS, CorpusPaths, is_source
from wordpin.pipeline.flows.dvc import default_remote, dvc, read_graph
from wordpin.pipeline.flows.remote_files import fetch_from_remote
from wordpin.pipeline.graph.steps import wanted_steps
from wordpin.pipeline.params import load_params
from wordpin.pipeline.project.params_edit import with_removals_of
from wordpin.pipeline.project.upgrade import Upgrade, follow_params
from wordpin.pipeline.staleness import changed_sources, with_other_plan
from wordpin.storage import write_bytes


def restore(record: VersionRecord) -> None:
    """Makes the project's parameters, data and models those of a version, or changes nothing. Removals stay."""
    if changed := record.changed_files():
        raise UserError(f"{changed[0]} was changed. Delete {record.folder}, to fetch it again from MLflow.")
    before = {path: path.read_bytes() if path.exists() else None for path in (LOCK, PARAMS, GRAPH)}
    present = _checked_params()
    stored = (record.folder / PARAMS).read_bytes()
    restored = with_removals_of(present, stored) if present else stored
    try:
        write_bytes(PARAMS, restored)
        write_bytes(LOCK, (record.folder / LOCK).read_bytes())
        follow_params(upgrade := Upgrade(), load_params(PARAMS), restored)
        upgrade.apply()
        if missing := _fetch(record):
            raise UserError(f"{missing[0]} of {record.uri} is in neither DVC's cache nor its remote.")
    except BaseException:
        for path, content in before.items():
            path.unlink(missing_ok=True) if content is None else write_bytes(path, content)
        raise
    _check_out(record)
    write_pointer(record)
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
    """Returns a version's dev sentences. A clone that did not build it fetches them from DVC's remote."""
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
    """Checks out the results of whichever version leaves the fewest stages to run.

    Text that a rejected version was trained on is therefore not trained on again.
    """

    params = load_params(PARAMS)

    def work_left(record: VersionRecord) -> list[bool]:
        """Says which stages would run, earliest first, since all that follow a changed one must run too."""
        record.restore_ancestor()
        stale = with_other_plan(params, Lock.load(record.folder / LOCK))
        has_other_text = changed_sources(params.corpora[record.corpus].source, record.manifest.sources.sha256)
        return [bool(has_other_text), *(step.name in stale for step in wanted_steps(params))]

    nearest = min(records, key=work_left)
    write_bytes(LOCK, (nearest.folder / LOCK).read_bytes())
    _fetch(nearest)
    _check_out(nearest)


def needed_outputs(lock: Lock, corpus: str, *, with_source: bool = False) -> list[LockedFile]:
    """Returns what DVC must hold for a version to be restored."""
    return [out for out in lock.version_outputs(corpus, ["bundle"]) if with_source or not is_source(Path(out.path))]


def _fetch(record: VersionRecord) -> list[str]:
    """Fetches what the workspace's lock names. Returns the outputs that the version needs and still lacks."""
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
    """Returns the stages to name in DVC's commands, which then leave the user's other files alone."""
    locked = Lock.load(LOCK).stages
    return [name for name in read_graph() if name in locked]
