"""Says what has changed since a run, without running anything or asking DVC."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from wordpin.corpus.readers.archives import selected_files
from wordpin.corpus.settings import Location
from wordpin.errors import UserError
from wordpin.lineage.lock import Lock
from wordpin.pipeline.graph.steps import Step, wanted_steps
from wordpin.pipeline.params import Params
from wordpin.pipeline.plan import plans
from wordpin.storage import json_bytes, sha256_of


def with_other_plan(params: Params, lock: Lock) -> set[str]:
    """Returns the stages whose settings or code are not those that the lock recorded."""
    found = set()
    for step, plan in plans(params):
        md5, stage = hashlib.md5(json_bytes(plan), usedforsecurity=False).hexdigest(), lock.stages.get(step.name)
        if not stage or (step.filled(step.plan), md5) not in [(dep.path, dep.md5) for dep in stage.deps]:
            found.add(step.name)
    return found


def with_downstream(params: Params, names: Iterable[str]) -> list[Step]:
    """Returns the named steps, and those that read what they write."""
    stale, found, written = set(names), [], list[PurePosixPath]()
    for step in wanted_steps(params):
        deps = [PurePosixPath(step.filled(dep)) for dep in (*step.deps, *map(Path, step.optional_deps.values()))]
        if step.name in stale or any(a.is_relative_to(b) or b.is_relative_to(a) for a in deps for b in written):
            found.append(step)
            written += [PurePosixPath(step.filled(out)) for out in step.outs]
    return found


def changed_sources(location: Location, recorded: Mapping[str, str]) -> list[str]:
    """Returns the files of a local source that were changed, added or removed since these hashes were recorded."""
    if not location.path or location.sha256:
        return []
    try:
        files = selected_files(Path(location.path), location.files)
    except (UserError, OSError):
        return [location.path]
    present = {name: sha256_of(file) for name, file in files.items()}
    return [name for name in {**recorded, **present} if recorded.get(name) != present.get(name)]
