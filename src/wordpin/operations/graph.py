"""DVC's graph, and DVC's commands. All of it works in the current folder."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from wordpin.console import say
from wordpin.errors import CheckError, TransientError, UserError

PLAN = "plan"
SHOWN_LINES = 12


class Node(NamedTuple):
    after: list[str]
    command: str
    deps: list[str]
    outs: list[str]


def read_graph() -> dict[str, Node]:
    """Each stage after those that it depends on."""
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


def with_upstream(graph: dict[str, Node], targets: list[str]) -> list[str]:
    wanted = set(targets)
    for name in reversed(graph):
        if name in wanted:
            wanted.update(graph[name].after)
    return [name for name in graph if name in wanted]


def stale_stages(graph: dict[str, Node]) -> list[str]:
    """Those that DVC would run now, and all that follow them. `plan` must have run."""
    from dvc.repo import Repo

    with Repo() as repo:
        stale = set(repo.status()) - {PLAN}
    for name, node in graph.items():
        if stale.intersection(node.after):
            stale.add(name)
    return [name for name in graph if name in stale]


def run_stage(name: str, variables: Mapping[str, str] | None = None) -> bool:
    """Whether it had to run. Raises TransientError for a failure that is worth another try."""
    status, output = _dvc("repro", "--single-item", name, variables=variables)
    own_status = re.search(r"exited with (-?\d+)", output)
    if status == 0:
        return "Running stage" in output
    message = f"{name} failed: {_reason(output)}"
    if own_status and own_status[1] == str(UserError.exit_status):
        raise UserError(message)
    raise (CheckError if "data checks failed" in output else TransientError)(message)


def dvc(*arguments: str) -> str:
    status, output = _dvc(*arguments)
    if status:
        raise TransientError(f"dvc {arguments[0]} failed: {_reason(output)}")
    return output


def default_remote() -> str | None:
    from dvc.repo import Repo

    with Repo() as repo:
        return repo.config["core"].get("remote")


def _dvc(*arguments: str, variables: Mapping[str, str] | None = None) -> tuple[int, str]:
    # Stages take `python` from PATH, and a scheduler's PATH seldom starts with this environment.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command, lines = [sys.executable, "-m", "dvc", "--wait-for-lock", *arguments], []
    environment = {**os.environ, "PATH": path, "PYTHONIOENCODING": "utf-8", **(variables or {})}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, encoding="utf-8", errors="replace", **pipes) as process:  # type: ignore[call-overload]
        for line in process.stdout:
            lines.append(line)
            if ": epoch " in line or line.startswith(("Carrying on", "Renewed", "Skipped", "MLflow")):
                say(line.rstrip())
    return process.returncode, "".join(lines)


def _reason(output: str) -> str:
    own = re.search(r"^wordpin: (.*?)(?=^ERROR|\Z)", output, re.MULTILINE | re.DOTALL)
    return own[1].strip() if own else "\n".join(output.strip().splitlines()[-SHOWN_LINES:])
