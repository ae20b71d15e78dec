"""The first stage. It checks params.yaml, and writes a *plan* for each other stage to depend on.

DVC sees the keys that a stage names, but neither their defaults nor the code that its script imports. A plan holds
both: the stage's effective settings, and a fingerprint of its code that comments do not change.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordpin.console import heartbeat
from wordpin.errors import plain_errors
from wordpin.generation.writers.registry import WRITERS
from wordpin.paths import PLANS
from wordpin.pipeline.experiments import keep_served_in_experiment
from wordpin.pipeline.graph.dvc_yaml import current_params
from wordpin.pipeline.graph.fingerprint import Fingerprints
from wordpin.pipeline.graph.steps import Step, wanted_steps
from wordpin.pipeline.params import Params
from wordpin.storage import atomically, write_json


def main() -> None:
    """The scripts of every release call this, so it keeps its name. An earlier project is told to upgrade."""
    with plain_errors(), heartbeat("plan"):
        write_plans(params := current_params())
        for corpus in params.active:
            keep_served_in_experiment(corpus)


def write_plans(params: Params) -> None:
    with atomically(PLANS) as folder:
        for step, plan in plans(params):
            write_json(folder / Path(step.filled(step.plan)).relative_to(PLANS), plan)


def plans(params: Params) -> Iterator[tuple[Step, dict[str, Any]]]:
    fingerprints = Fingerprints()
    for step in wanted_steps(params):
        code = fingerprints.of(step.script_path, _other_writers(params.corpora[step.corpus].writer))
        yield step, {"settings": step.plain_settings(), "code": code}


def _other_writers(writer: str) -> frozenset[str]:
    """Returns the modules of the writers that a corpus does not use. A change to them reruns none of its stages."""
    packages = ("wordpin.generation.writers", "wordpin.pipeline.training")
    return frozenset(f"{package}.{name}" for package in packages for name in WRITERS if name != writer)
