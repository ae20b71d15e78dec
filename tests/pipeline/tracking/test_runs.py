import socket
from dataclasses import asdict, replace

import pytest
from mlflow import MlflowClient

from tests.servers import free_port, mlflow_server
from wordpin.pipeline.tracking.runs import Run, tracked_run
from wordpin.pipeline.tracking.store import open_client
from wordpin.storage import write_json


def test_runs_go_to_the_server_in_the_environment_and_wait_for_it_if_it_is_down(tmp_path, monkeypatch, capsys):
    port = free_port()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with tracked_run("tiny", "early", {"model": {"size": 3}}, {}) as run:
        run.log({"dev_loss": 2.5}, step=7)
    assert capsys.readouterr().err.count("MLflow cannot use the server in MLFLOW_TRACKING_URI") == 1

    with mlflow_server(tmp_path / "server.db", tmp_path, port) as uri:
        with pytest.raises(ZeroDivisionError), tracked_run("tiny", "bad", {}, {}):
            raise ZeroDivisionError
        with pytest.raises(KeyboardInterrupt), tracked_run("tiny", "stopped", {}, {}):
            raise KeyboardInterrupt
        client = MlflowClient(uri)
        runs = client.search_runs([client.get_experiment_by_name("tiny").experiment_id], order_by=["start_time"])
    assert [(run.info.run_name, run.info.status) for run in runs] == [
        ("early", "FINISHED"),
        ("bad", "FAILED"),
        ("stopped", "KILLED"),
    ]
    assert (runs[0].data.params, runs[0].data.metrics) == ({"model.size": "3"}, {"dev_loss": 2.5})
    assert not (tmp_path / "mlflow.db").exists()


def test_a_server_that_never_answers_does_not_hold_a_run_up(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("wordpin.pipeline.tracking.store.AWAKE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as frozen:  # as after SIGSTOP, the system still takes connections
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{frozen.getsockname()[1]}")
        with tracked_run("tiny", "patient", {}, {}) as run:
            run.log({"dev_loss": 2.5})
    assert capsys.readouterr().err.count("gave no answer in 0.2 seconds") == 1
    assert len(list(tmp_path.glob(".wordpin/unsent/*.json"))) == 1


def test_a_record_that_is_refused_or_damaged_does_not_block_later_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unsent = tmp_path / ".wordpin/unsent"
    waiting = Run("tiny", "good", {}, {}, {"workspace": "a"}, status="FINISHED")
    write_json(unsent / "1.json", asdict(replace(waiting, id="0" * 32)))  # a run of a store that was replaced
    (unsent / "2.json").write_text("{")
    write_json(unsent / "3.json", asdict(waiting))
    with tracked_run("tiny", "now", {}, {}):
        pass
    assert sorted(path.name for path in unsent.iterdir()) == ["1.refused", "2.refused"]
    assert {run.info.run_name for run in open_client().search_runs(["1"])} == {"good", "now"}
