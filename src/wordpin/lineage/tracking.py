"""Mirrors training runs to MLflow: `mlflow.db` in the project, or the server in MLFLOW_TRACKING_URI."""

import logging
import os
import subprocess
import time
import urllib.parse
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param
from mlflow.exceptions import MlflowException

from wordpin.errors import UserError
from wordpin.storage import sha256_of

DATABASE = Path("mlflow.db")
DIGEST_LENGTH = 32  # MLflow allows 36 characters; the whole hash goes in a tag


class Run:
    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self._client, self._run_id = client, run_id

    def log(self, metrics: Mapping[str, float], step: int = 0) -> None:
        now = int(time.time() * 1000)
        self._client.log_batch(self._run_id, [Metric(key, value, now, step) for key, value in metrics.items()])

    def tag(self, key: str, value: str) -> None:
        self._client.set_tag(self._run_id, key, value)


@contextmanager
def tracked_run(corpus: str, name: str, parameters: Mapping[str, Any], data: Mapping[str, Path]) -> Iterator[Run]:
    """A run in the corpus's experiment, with its parameters, the git commit and the hash of each input."""
    client, experiment = _open_experiment(corpus)
    hashes = {key: sha256_of(path) for key, path in data.items()}
    tags = {f"sha256.{key}": digest for key, digest in hashes.items()} | _git_tags()
    run_id = client.create_run(experiment, run_name=name, tags=tags).info.run_id
    status = "FAILED"
    try:
        client.log_batch(run_id, params=[Param(key, str(value)) for key, value in _flattened(parameters)])
        datasets = [Dataset(key, hashes[key][:DIGEST_LENGTH], "dvc", path.as_posix()) for key, path in data.items()]
        client.log_inputs(run_id, [DatasetInput(dataset) for dataset in datasets])
        yield Run(client, run_id)
        status = "FINISHED"
    except KeyboardInterrupt:
        status = "KILLED"
        raise
    finally:
        client.set_terminated(run_id, status)


def _open_experiment(name: str) -> tuple[MlflowClient, str]:
    logging.getLogger("mlflow").setLevel(logging.WARNING)
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # the default waits four minutes
    server = os.environ.get("MLFLOW_TRACKING_URI")
    uri = server or f"sqlite:///{urllib.parse.quote(DATABASE.resolve().as_posix(), safe='/:')}"
    try:
        # Processes that first use one database at the same time would race on its migration.
        with FileLock(f"{DATABASE}.lock"):
            client = MlflowClient(uri)
            experiment = client.get_experiment_by_name(name)
            if experiment and experiment.lifecycle_stage == "deleted":
                client.restore_experiment(experiment.experiment_id)
            return client, experiment.experiment_id if experiment else client.create_experiment(name)
    except MlflowException as error:
        place = "the server in MLFLOW_TRACKING_URI" if server else DATABASE
        raise UserError(f"MLflow cannot use {place}: {error.message}") from error


def _git_tags() -> dict[str, str]:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD")
    # The pipeline itself rewrites the lock and the metrics.
    changes = git("status", "--porcelain", "--untracked-files=no", "--", ".", ":!dvc.lock", ":!metrics")
    return {"mlflow.source.git.commit": commit, "git.modified": str(bool(changes)).lower()} if commit else {}


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
