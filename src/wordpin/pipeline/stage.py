"""What a script in stages/ is handed, and how it ends."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from wordpin.errors import plain_errors
from wordpin.paths import CorpusPaths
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
        self.data = Path("data", self.corpus)
        self.metrics = Path("metrics", self.corpus)
        self.plan, self.machine = plan, read_json(plan.parents[1] / "machine.json")
        self.is_leader = True  # of several processes on one stage
        self.timings: dict[str, Any] = {}  # kept outside DVC's outputs, which must not differ between equal runs

    def read(self, key: str, kind: type[T]) -> T:
        return TypeAdapter(kind).validate_json(json.dumps(self.settings[key]))


def run(main: Callable[[Stage], None]) -> None:
    """Runs a stage on the plan named on the command line."""
    freeze_gc()
    with plain_errors():
        stage = Stage(Path(sys.argv[1]))
        if torch := sys.modules.get("torch"):  # the data stages do without it
            torch.set_num_threads(min(stage.machine["threads"], torch.get_num_threads()))
        started = time.perf_counter()
        main(stage)
        if stage.is_leader:
            seconds = time.perf_counter() - started
            write_json(Path("timings", stage.corpus, stage.plan.name), {"seconds": seconds, **stage.timings})
