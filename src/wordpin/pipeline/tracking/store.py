"""Opens the MLflow store: the server in MLFLOW_TRACKING_URI, or else `mlflow.db` and `mlruns/` in the project."""

import logging
import os
import sqlite3
import urllib.parse
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
import requests
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import ViewType
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from wordpin.errors import TransientError, UserError
from wordpin.paths import STATE, find_project
from wordpin.proxy import bypass_proxy_on_loopback

AWAKE_SECONDS = 10
DATABASE, ARTIFACTS = "mlflow.db", "mlruns"
ABSOLUTE_PATHS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def server_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def store_uri() -> str:
    return server_uri() or f"sqlite:///{urllib.parse.quote((_root() / DATABASE).as_posix(), safe='/:')}"


def has_store() -> bool:
    return bool(server_uri()) or (_root() / DATABASE).exists()


@contextmanager
def mlflow_errors() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = "Install wordpin with its extra `s3`" if error.name in ("boto3", "botocore") else "Install it"
        raise UserError(f"MLflow needs the package {error.name} for this store. {remedy}.") from error
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        place = "the server in MLFLOW_TRACKING_URI" if server_uri() else DATABASE
        raise TransientError(f"MLflow cannot use {place}: {error!s:.300}") from error


@contextmanager
def store_in_use() -> Iterator[None]:
    """Points MLflow's global functions at the store, then restores MLFLOW_TRACKING_URI, which that changes."""
    before = server_uri()
    mlflow.set_tracking_uri(store_uri())
    try:
        yield
    finally:
        mlflow.set_tracking_uri(before)


def open_client() -> MlflowClient:
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # the default waits four minutes
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    with mlflow_errors():
        if uri := server_uri():
            bypass_proxy_on_loopback()
            _require_awake(uri)
            return MlflowClient(store_uri())
        # Processes that first use one database at the same time would race on its migration.
        with _lock():
            client = MlflowClient(store_uri())
            _follow_move(client)
            return client


def _require_awake(uri: str) -> None:
    """Fails quickly if the server takes a connection but does not answer. MLflow's client would wait six minutes."""
    try:
        if uri.startswith(("http:", "https:")):
            requests.get(f"{uri.rstrip('/')}/health", timeout=AWAKE_SECONDS)
    except requests.Timeout:
        raise TransientError(f"The server in MLFLOW_TRACKING_URI gave no answer in {AWAKE_SECONDS} seconds.") from None
    except requests.RequestException:
        pass  # MLflow's client has the user's certificates, and words its own errors


def is_refusal(error: TransientError) -> bool:
    """Whether MLflow answered, and would give the same answer again."""
    return getattr(error.__cause__, "error_code", None) in ("INVALID_PARAMETER_VALUE", "RESOURCE_DOES_NOT_EXIST")


def experiment_of(client: MlflowClient, name: str) -> str:
    with mlflow_errors(), _lock():
        if not (experiment := client.get_experiment_by_name(name)):
            return client.create_experiment(name, None if server_uri() else f"{_artifacts_uri()}/{name}")
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id


def _root() -> Path:
    return find_project() or Path.cwd()


def state_folder() -> Path:
    (folder := _root() / STATE).mkdir(exist_ok=True)
    return folder


def _lock() -> FileLock:
    return FileLock(state_folder() / "mlflow.lock")


def _artifacts_uri() -> str:
    return (_root() / ARTIFACTS).as_uri()


def _follow_move(client: MlflowClient) -> None:
    """Updates the absolute paths that MLflow has stored, after the project has moved.

    MLflow would otherwise read, and recreate, the old folder. Its API cannot change those paths, so this uses SQL.
    """
    places = {each.artifact_location.rpartition("/")[0] for each in client.search_experiments(ViewType.ALL)}
    for old in places - {_artifacts_uri()}:
        if old.startswith("file:") and old.endswith(f"/{ARTIFACTS}"):
            with closing(sqlite3.connect(_root() / DATABASE, timeout=60)) as database, database:
                for table, column in ABSOLUTE_PATHS.items():
                    database.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": f"{old}/", "new": f"{_artifacts_uri()}/"},
                    )
