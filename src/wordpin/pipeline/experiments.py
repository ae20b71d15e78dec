"""Keeps `dvc exp run`, which builds in the workspace, from registering its model or changing what is served."""

import os
import shutil

from wordpin.paths import BEFORE_EXPERIMENT, CorpusPaths
from wordpin.storage import atomically


def is_experiment() -> bool:
    return "DVC_EXP_NAME" in os.environ


def keep_served_in_experiment(corpus: str) -> None:
    """Copies the generator before an experiment replaces it. `wordpin generate` uses the copy until `register` runs."""
    generator, copy = CorpusPaths(corpus).generator, BEFORE_EXPERIMENT / corpus
    if is_experiment() and generator.exists() and not copy.exists():
        with atomically(copy) as partial:
            shutil.copytree(generator, partial)


def serve_latest_build(corpus: str) -> None:
    shutil.rmtree(BEFORE_EXPERIMENT / corpus, ignore_errors=True)
