import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import pytest
from mlflow import MlflowClient

from wordpin.errors import UserError
from wordpin.lineage.tracking import tracked_run


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def server(tmp_path):
    port = free_port()
    # The application that `mlflow server` runs, in one process and without its job workers.
    command = [
        sys.executable,
        "-m",
        "uvicorn",
        "mlflow.server.fastapi_app:app",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("_MLFLOW_SERVER_FILE_STORE", f"sqlite:///{tmp_path}/server.db")
        patch.setenv("_MLFLOW_SERVER_ARTIFACT_ROOT", str(tmp_path / "artifacts"))
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(300):
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def test_runs_go_to_the_server_in_the_environment(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    with tracked_run("tiny", "good", {"model": {"size": 3}}, {}) as run:
        run.log({"dev_loss": 2.5}, step=7)
    with pytest.raises(ZeroDivisionError), tracked_run("tiny", "bad", {}, {}):
        raise ZeroDivisionError

    client = MlflowClient(server)
    runs = {run.info.run_name: run for run in client.search_runs([client.get_experiment_by_name("tiny").experiment_id])}
    assert {name: run.info.status for name, run in runs.items()} == {"good": "FINISHED", "bad": "FAILED"}
    assert (runs["good"].data.params, runs["good"].data.metrics) == ({"model.size": "3"}, {"dev_loss": 2.5})
    assert not (tmp_path / "mlflow.db").exists()


def test_an_unreachable_server_is_named_before_training(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with pytest.raises(UserError, match="MLFLOW_TRACKING_URI"), tracked_run("tiny", "run", {}, {}):
        pytest.fail("the run began")
