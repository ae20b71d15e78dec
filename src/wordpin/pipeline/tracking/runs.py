"""Logs runs to MLflow. If MLflow fails, the run goes on, and its record is kept on disk and sent later."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag

from wordpin.console import say
from wordpin.errors import TransientError, UserError
from wordpin.lineage.git import git_state
from wordpin.paths import WORKER
from wordpin.pipeline.tracking.store import experiment_of, is_refusal, mlflow_errors, open_client, state_folder
from wordpin.storage import flattened, read_json, sha256_of, write_json, write_text

COMMIT_TAG = "mlflow.source.git.commit"
DIGEST_LENGTH = 32  # MLflow allows 36 characters; the whole hash goes in a tag


@dataclass
class Run:
    corpus: str
    name: str
    parameters: dict[str, str]
    data: dict[str, str]  # paths
    tags: dict[str, str]
    metrics: list[tuple[str, float, int, int]] = field(default_factory=list)  # not yet sent
    started: int = field(default_factory=lambda: int(time.time() * 1000))
    status: str = "RUNNING"
    id: str | None = None
    is_behind: bool = False

    def log(self, metrics: Mapping[str, float], step: int = 0) -> None:
        self.metrics += [(key, value, int(time.time() * 1000), step) for key, value in metrics.items()]
        if not self.is_behind:  # waiting for a dead server at every check would slow training
            self.try_to_send()

    def try_to_send(self) -> bool:
        try:
            self.send(open_client())
        except TransientError as error:
            if not self.is_behind:
                say(f"{error}\nThe run goes on, and its record is sent once MLflow answers again.")
            self.is_behind = True
            return False
        return True

    def send(self, client: MlflowClient) -> None:
        with mlflow_errors():
            if not self.id:
                self.id = self._create(client)
            tags = [RunTag(key, value) for key, value in self.tags.items()]
            client.log_batch(self.id, [Metric(*metric) for metric in self.metrics], tags=tags)
            self.metrics = []
            if self.status != "RUNNING":
                client.set_terminated(self.id, self.status)

    def _create(self, client: MlflowClient) -> str:
        experiment = experiment_of(client, self.corpus)
        # DVC never runs one stage twice at once in a project, so an earlier run that is still open was killed.
        same = f"attributes.run_name = '{self.name}' AND tags.workspace = '{self.tags['workspace']}'"
        for stale in client.search_runs([experiment], f"{same} AND attributes.status = 'RUNNING'"):
            client.set_terminated(stale.info.run_id, "KILLED")
        run_id = client.create_run(experiment, self.started, self.tags, self.name).info.run_id
        client.log_batch(run_id, params=[Param(key, value) for key, value in self.parameters.items()])
        hashes = {key: self.tags[f"sha256.{key}"][:DIGEST_LENGTH] for key in self.data}
        client.log_inputs(run_id, [DatasetInput(Dataset(key, hashes[key], "dvc", self.data[key])) for key in hashes])
        return run_id


@contextmanager
def tracked_run(corpus: str, name: str, parameters: Mapping[str, Any], data: Mapping[str, Path]) -> Iterator[Run]:
    """Starts a run in the corpus's experiment, with its parameters, the git commit and the hash of each input."""
    tags = {f"sha256.{key}": sha256_of(path) for key, path in data.items()} | {"workspace": _workspace()}
    if state := git_state():
        tags |= {COMMIT_TAG: state["commit"], "git.modified": str(state["modified"]).lower()}
    run = Run(
        corpus,
        name,
        {key: str(value) for key, value in flattened(parameters)},
        {key: path.as_posix() for key, path in data.items()},
        tags,
    )
    _send_waiting()
    run.try_to_send()
    try:
        yield run
        run.status = "FINISHED"
    except BaseException as error:
        run.status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        raise
    finally:
        if not run.try_to_send():
            with suppress(OSError):  # a full disk
                write_json(state_folder() / f"unsent/{run.started}-{uuid.uuid4().hex}.json", asdict(run))


def _send_waiting() -> None:
    with FileLock(state_folder() / "unsent.lock"):
        for path in sorted(state_folder().glob("unsent/[!.]*.json")):
            try:
                Run(**read_json(path)).send(open_client())
            except (TransientError, UserError, TypeError) as error:  # the last two: a damaged file
                if isinstance(error, TransientError) and not is_refusal(error):
                    return
                aside = path.rename(path.with_suffix(".refused"))
                say(f"MLflow will not take an earlier run's record, which is kept as {aside}. {error}")
            else:
                path.unlink()


def _workspace() -> str:
    """Returns a random id that tells this project from others on one server.

    It survives a move, and workers share one.
    """
    if WORKER.exists():
        return WORKER.read_text()
    path = state_folder() / "workspace"
    with FileLock(state_folder() / "workspace.lock"):
        if not path.exists():
            write_text(path, uuid.uuid4().hex)
    return path.read_text()
