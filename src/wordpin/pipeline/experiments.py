"""`dvc exp run` builds in the workspace. An experiment is not registered, and must not change what is served."""

import os
import shutil

from wordpin.paths import BEFORE_EXPERIMENT, CorpusPaths
from wordpin.storage import atomically


def is_experiment() -> bool:
    return "DVC_EXP_NAME" in os.environ


def keep_served(paths: CorpusPaths) -> None:
    """`wordpin generate` uses the copy until `register` next runs outside an experiment."""
    if paths.generator.exists() and not (BEFORE_EXPERIMENT / paths.name).exists():
        with atomically(BEFORE_EXPERIMENT / paths.name) as partial:
            shutil.copytree(paths.generator, partial)


def serve_latest_build(paths: CorpusPaths) -> None:
    shutil.rmtree(BEFORE_EXPERIMENT / paths.name, ignore_errors=True)
