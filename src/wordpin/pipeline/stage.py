"""A stage's settings and paths, and the entry point of the scripts in stages/."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from wordpin.console import heartbeat
from wordpin.errors import UserError, plain_errors
from wordpin.events import emit
from wordpin.inference.critic.files import SWITCH, chosen_critic
from wordpin.paths import MACHINE, CorpusPaths
from wordpin.pipeline.launch import prepare
from wordpin.startup import freeze_gc
from wordpin.storage import read_json, write_json

T = TypeVar("T")


class Stage:
    def __init__(self, plan: Path) -> None:
        content = read_json(plan)
        self.corpus: str = content["corpus"]
        self.model: str = content["model"] or ""
        self.settings: dict[str, Any] = content["settings"]
        self.paths = CorpusPaths(self.corpus)
        self.plan, self.machine = plan, read_json(MACHINE)
        self.is_leader = True  # only the first of a host's processes writes files
        self.timings: dict[str, Any] = {}  # kept outside DVC's outputs, which must not differ between equal runs

    def read(self, key: str, kind: type[T]) -> T:
        return TypeAdapter(kind).validate_json(json.dumps(self.settings[key]))


def run(main: Callable[[Stage], None]) -> None:
    """Runs a stage on the plan named on the command line."""
    freeze_gc()
    with plain_errors():
        emit("started")
        if not prepare(plan := Path(sys.argv[1])):  # the graph of release 0.1.0 starts a script directly
            return
        stage = Stage(plan)
        if "critic" in stage.settings and stage.settings["critic"] != chosen_critic():
            raise UserError(f"{SWITCH} has changed since this stage was planned. Run `dvc repro plan` first.")
        if torch := sys.modules.get("torch"):  # the data stages do not import it
            torch.set_num_threads(min(stage.machine["threads"], torch.get_num_threads()))
        started = time.perf_counter()
        with heartbeat(f"{plan.stem}@{stage.corpus}"):
            main(stage)
        if stage.is_leader:
            seconds = time.perf_counter() - started
            write_json(stage.paths.timings / stage.plan.name, {"seconds": seconds, **stage.timings})
