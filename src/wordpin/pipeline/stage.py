"""What a script in stages/ is handed, and how it ends."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from wordpin.errors import plain_errors
from wordpin.startup import spare_the_collector
from wordpin.storage import read_json, write_json

T = TypeVar("T")


class Stage:
    def __init__(self, plan: Path) -> None:
        content = read_json(plan)
        self.corpus: str = content["corpus"]
        self.model: str = content["model"] or ""
        self.settings: dict[str, Any] = content["settings"]
        self.data = Path("data", self.corpus)
        self.metrics = Path("metrics", self.corpus)
        self.plan, self.machine = plan, read_json(plan.parents[1] / "machine.json")
        self._timings = Path("timings", self.corpus, plan.name)

    def read(self, key: str, kind: type[T]) -> T:
        return TypeAdapter(kind).validate_json(json.dumps(self.settings[key]))

    def write_timings(self, timings: dict[str, Any]) -> None:
        """Outside DVC's outputs, which must not differ between equal runs."""
        write_json(self._timings, timings)


def run(main: Callable[[Stage], None]) -> None:
    """Runs a stage on the plan named on the command line."""
    spare_the_collector()
    with plain_errors():
        stage = Stage(Path(sys.argv[1]))
        if torch := sys.modules.get("torch"):  # the data stages do without it
            torch.set_num_threads(min(stage.machine["threads"], torch.get_num_threads()))
        main(stage)
