"""Reads DVC's graph and runs DVC's commands, in the current folder."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from wordpin import events
from wordpin.console import say
from wordpin.errors import CheckError, TransientError, UserError
from wordpin.paths import GRAPH, PLAN, PLANS
from wordpin.pipeline.flows.lock import wait_for_dvc
from wordpin.pipeline.flows.processes import Processes
from wordpin.pipeline.graph.dvc_yaml import current_params
from wordpin.pipeline.params import Params

SHOWN_LINES = 12


class Node(NamedTuple):
    after: list[str]
    command: str
    deps: list[str]
    outs: list[str]

    @property
    def plan(self) -> Path | None:
        """The file of its plan. `plan` itself has none, nor has a stage that the user added."""
        return next((path for path in map(Path, self.deps) if path.is_relative_to(PLANS)), None)


def read_graph() -> dict[str, Node]:
    """Returns the stages in topological order."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo() as repo:
            edges = repo.index.graph  # from a stage to those before it
            stages = {stage.addressing: stage for stage in edges if getattr(stage, "cmd", None)}
            nodes = {
                name: Node(
                    sorted(other.addressing for other in edges[stage] if other.addressing in stages),
                    stage.cmd,
                    [dep.def_path for dep in stage.deps if dep not in stage.params],
                    [out.def_path for out in stage.outs],
                )
                for name, stage in stages.items()
            }
    except DvcException as error:
        raise UserError(f"DVC cannot read the pipeline: {error}") from error
    return {
        name: nodes[name] for name in TopologicalSorter({n: node.after for n, node in nodes.items()}).static_order()
    }


def named(graph: dict[str, Node], target: str) -> list[str]:
    """Returns the stages that a target names. `encode@movies` is one stage, and `encode` is that of every corpus."""
    stages = [name for name in graph if target in (name, name.partition("@")[0])]
    if not stages:
        raise UserError(f"There is no stage {target!r}. `dvc stage list` names them.")
    return stages


def with_upstream(graph: dict[str, Node], targets: list[str]) -> list[str]:
    wanted = set(targets)
    for name in reversed(graph):
        if name in wanted:
            wanted.update(graph[name].after)
    return [name for name in graph if name in wanted]


def stale_stages(graph: dict[str, Node], further: Iterable[str] = ()) -> list[str]:
    """Returns the stages that DVC would run now, the `further` ones, and all downstream of them, but not `plan`."""
    from dvc.repo import Repo

    with Repo(_wait_for_lock=True) as repo:
        stale = {*repo.status(GRAPH.name), *further} - {PLAN}
    for name, node in graph.items():
        if stale.intersection(node.after):
            stale.add(name)
    return [name for name in graph if name in stale]


def planned(targets: Sequence[str]) -> tuple[dict[str, Node], list[str]]:
    """Runs `plan`. Returns the graph, and the stale stages that the targets need, or all stale ones."""
    run_plan()
    graph = read_graph()
    wanted = with_upstream(graph, [name for target in targets or graph for name in named(graph, target)])
    return graph, [name for name in stale_stages(graph) if name in wanted]


def run_plan() -> Params:
    """Runs `plan` even if DVC sees no change, since a flow must also notice a new release, base model or ancestor."""
    params = current_params()
    _dvc(PLAN, ["repro", "--force", "--single-item", PLAN], {}, Processes())
    return params


def run_stage(name: str, variables: Mapping[str, str] | None = None, processes: Processes | None = None) -> bool:
    """Runs a stage if it is stale, and returns whether it was. Raises TransientError if a retry may help."""
    return "started" in _dvc(name, ["repro", "--single-item", name], variables or {}, processes or Processes())


def dvc(*arguments: str) -> None:
    _dvc(f"dvc {arguments[0]}", arguments, {}, Processes())


def default_remote() -> str | None:
    """Returns the URL of DVC's default remote, if there is one."""
    from dvc.repo import Repo

    with Repo() as repo:
        return repo.config["remote"].get(repo.config["core"].get("remote"), {}).get("url")


def _dvc(
    name: str, arguments: Sequence[str], variables: Mapping[str, str], processes: Processes
) -> dict[str, list[str]]:
    """Passes a stage's messages on as they come, and raises its error. Returns the events' texts by kind."""
    # Stages take `python` from PATH, and a scheduler's PATH seldom starts with this environment.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", *arguments]
    environment = {**os.environ, "PATH": path, "PYTHONIOENCODING": "utf-8", events.VARIABLE: "1", **variables}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    while True:
        wait_for_dvc()
        texts: dict[str, list[str]] = {}
        with processes.start(command, env=environment, encoding="utf-8", errors="replace", **pipes) as process:
            for kind, text in map(events.parse, process.stdout or ()):
                texts.setdefault(kind, []).append(text)
                if kind == "message":
                    say(text)
        # Another `dvc repro` may have begun a stage in the meantime.
        if not process.returncode or "started" in texts or not wait_for_dvc():
            break
    if not process.returncode:
        return texts
    for error in (UserError, CheckError, TransientError):
        if error.__name__ in texts:
            raise error(f"{name} failed: {texts[error.__name__][0]}")
    raise TransientError(f"{name} failed: {''.join(texts.get('output', [])[-SHOWN_LINES:]).strip()}")
