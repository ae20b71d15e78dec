import pytest
from mlflow import MlflowClient

from tests.servers import free_port, mlflow_server
from wordpin.lineage.tracking import tracked_run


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
