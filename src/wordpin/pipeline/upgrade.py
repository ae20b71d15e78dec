"""Carries one `dvc repro` through an upgrade that changes the graph.

DVC has read the old dvc.yaml by the time that `plan` renews it, so that run follows the former graph with today's
scripts. Before each of its stages, this module runs those that the former graph lacks. It also enters the stages that
have run into dvc.lock as today's graph describes them, so that the next run does not repeat them.
"""

import json
import os
from pathlib import Path
from typing import Any

from wordpin.paths import FORMER_GRAPH

Shape = dict[str, Any]  # a stage's command, and the paths of its dependencies and outputs
CATCHING_UP = "WORDPIN_CATCHING_UP"


def graph_shapes() -> dict[str, Shape]:
    """By the dvc.yaml that is now in the current folder."""
    from dvc.repo import Repo

    with Repo() as repo:
        return {stage.addressing: _shape(stage) for stage in repo.index.stages if getattr(stage, "cmd", None)}


def former_graph() -> dict[str, Shape]:
    """Empty, unless the last `dvc repro` was the one that renewed dvc.yaml."""
    return json.loads(FORMER_GRAPH.read_bytes())["stages"] if FORMER_GRAPH.exists() else {}


def catch_up() -> None:
    """Before a stage. It does nothing unless the run follows a former graph."""
    former, name = former_graph(), os.environ.get("DVC_STAGE")
    if name not in former or CATCHING_UP in os.environ:
        return
    from dvc.repo import Repo
    from dvc.repo.reproduce import plan_repro

    os.environ[CATCHING_UP] = "1"  # also for the processes that this stage starts
    with Repo() as repo, repo.lock:
        today = {stage.addressing: stage for stage in repo.index.stages}
        for stage in plan_repro(repo.index.graph):
            if stage.addressing != name and former.get(stage.addressing) not in (None, _shape(stage)):
                _enter_if_current(stage, former[stage.addressing])
        graph = repo.index.graph  # from a stage to those before it
        before = plan_repro(graph, [today[name]]) if name in today else []
        # One that leads to no other has its turn as soon as its own inputs are there.
        done = set(before) - {today.get(name)}
        ready = [stage for stage in graph if graph[stage] and done.issuperset(graph[stage]) and stage not in before]
    for missing in (stage.addressing for stage in [*before, *ready] if stage.addressing not in former):
        with Repo() as repo:
            repo.reproduce(missing, single_item=True)


def _enter_if_current(stage: Any, former: Shape) -> None:
    """Only if every file that both graphs name has the hash in dvc.lock. Among those is the stage's plan."""
    entries = [*stage.deps, *stage.outs]
    if not stage.cmd_changed and all(entry.hash_info for entry in entries):
        return  # it has been entered
    shared = [entry for entry in entries if entry.def_path in (*former["deps"], *former["outs"])]
    if all(Path(entry.fs_path).exists() for entry in entries) and not any(e.changed_checksum() for e in shared):
        stage.save()
        for out in stage.outs:
            if out not in shared:
                out.commit()
        stage.dump(update_pipeline=False)


def _shape(stage: Any) -> Shape:
    deps = sorted(dep.def_path for dep in stage.deps if dep not in stage.params)
    return {"command": stage.cmd, "deps": deps, "outs": sorted(out.def_path for out in stage.outs)}
