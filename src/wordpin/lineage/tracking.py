"""Mirrors training runs to MLflow: `mlflow.db` in the project, or the server in MLFLOW_TRACKING_URI."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param

from wordpin.lineage.git import git_state
from wordpin.lineage.store import experiment_of, open_client
from wordpin.storage import sha256_of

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
    client = open_client()
    experiment = experiment_of(client, corpus)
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


def _git_tags() -> dict[str, str]:
    state = git_state()
    return (
        {"mlflow.source.git.commit": state["commit"], "git.modified": str(state["modified"]).lower()} if state else {}
    )


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
