"""What a script in stages/ is given, and the function that runs it: `python stages/NAME.py CORPUS [MODEL]`."""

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
from wordpin.lineage.manifest import digest_of
from wordpin.paths import PARAMS, CorpusPaths
from wordpin.pipeline.experiments import keep_served_in_experiment
from wordpin.pipeline.graph.steps import Step, wanted_steps
from wordpin.pipeline.graph.template import require_upgraded
from wordpin.pipeline.params import Params, load_params
from wordpin.startup import freeze_gc
from wordpin.storage import sha256_of, write_json

T = TypeVar("T")


class Stage:
    """One run of a script, with its settings from params.yaml."""

    def __init__(self, step: Step, params: Params) -> None:
        self.corpus, self.model, self.paths = step.corpus, step.model, CorpusPaths(step.corpus)
        self.settings, self.machine = step.plain_settings(), params.machine
        self._plan = Path(step.filled(step.plan))
        self.name = self._plan.stem  # such as "split" or "train_coupled.pos"
        self.is_leader = True  # only the first of a host's processes writes files
        self.timings: dict[str, Any] = {}  # kept outside DVC's outputs, which must not differ between equal runs

    @property
    def digest(self) -> str:
        """A hash of its settings and code. A checkpoint is used again only while that is the same."""
        return digest_of([self.settings, sha256_of(self._plan)])

    def read(self, key: str, kind: type[T]) -> T:
        """Returns one of its settings as an object of that type."""
        return TypeAdapter(kind).validate_json(json.dumps(self.settings[key]))


def run(main: Callable[[Stage], None]) -> None:
    """Runs a script's function for the corpus and the model that the command line names."""
    freeze_gc()
    with plain_errors():
        emit("started")
        stage = _named_on_command_line()
        keep_served_in_experiment(stage.corpus)
        if torch := sys.modules.get("torch"):  # the data stages do not import it
            torch.set_num_threads(min(stage.machine.threads, torch.get_num_threads()))
        started = time.perf_counter()
        with heartbeat(f"{stage.name}@{stage.corpus}"):
            main(stage)
        if stage.is_leader:
            seconds = time.perf_counter() - started
            write_json(stage.paths.timings / f"{stage.name}.json", {"seconds": seconds, **stage.timings})


def _named_on_command_line() -> Stage:
    require_upgraded()
    params, named = load_params(PARAMS), (Path(sys.argv[0]).stem, sys.argv[1:])
    for step in wanted_steps(params):
        if named == (step.script, [step.corpus, *filter(None, [step.model])]):
            if "critic" in (stage := Stage(step, params)).settings:
                params.choose_critic(step.corpus)
            return stage
    raise UserError(f"params.yaml wants no stage `{' '.join(sys.argv)}`. `wordpin upgrade` takes it out of dvc.yaml.")
