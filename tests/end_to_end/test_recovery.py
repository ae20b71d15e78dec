import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import torch
from mlflow import MlflowClient
from safetensors.torch import load_file

from tests.servers import running, wait_until
from wordpin.errors import UserError
from wordpin.pipeline.flows.dvc import run_stage

WEIGHTS = "data/tiny/writer/weights.safetensors"


def test_a_run_stopped_22_times_ends_with_the_same_weights_and_no_open_run(project):
    project.edit("params.yaml", "machine: {", "machine: {checkpoint_seconds: 0, ")
    assert project.repro() == {"plan"}
    undisturbed = project.hashes()
    (project.folder / WEIGHTS).unlink()
    stopped = project.run("python", Path(__file__).with_name("interrupt.py"), "stages/train_writer.py", "tiny")
    assert stopped.stdout.splitlines() == [*["SIGKILL -9"] * 20, "SIGINT 130", "full disk 1"], stopped.stderr
    assert "File too large" in stopped.stderr and not (project.folder / WEIGHTS).exists()

    last = project.run("dvc", "repro", "--force", "--single-item", "train_writer@tiny")
    assert int(re.search(r"Carrying on from step (\d+)", last.stderr)[1]) > 15
    assert project.hashes() == undisturbed
    assert list((project.folder / ".wordpin/checkpoints/tiny").iterdir()) == []
    client = MlflowClient(f"sqlite:///{project.folder}/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("tiny").experiment_id])
    assert "KILLED" in {run.info.status for run in runs} <= {"KILLED", "FAILED", "FINISHED"}
    assert len(client.get_metric_history(runs[0].info.run_id, "dev_loss")) == 6


@pytest.mark.parametrize(("send", "way"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_stopped_flow_ends_its_stages_and_starts_no_more(project, prefect, tmp_path, send, way):
    names, started = ["one", "two", "three"], tmp_path / "started"
    started.touch()
    for name in names:
        project.edit("dvc.yaml", "stages:\n", f"stages:\n  {name}: {{cmd: 'echo $$ >> {started}; exec sleep 600'}}\n")
    command = ["python", "flows/pipeline.py", *names]
    with running(command, tmp_path / "log", project.folder, project.environment(**prefect)) as flow:
        wait_until(lambda: len(started.read_text().split()) == 2, "a stage on each core")
        stages = [psutil.Process(int(pid)) for pid in started.read_text().split()]
        send(flow.pid, way)
        assert flow.wait(120) == 130, (tmp_path / "log").read_text()
        assert not [each for each in stages if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    assert len(started.read_text().split()) == 2


def test_a_flow_starts_its_own_server_only_if_a_stage_is_stale(project):
    server = project.folder / ".wordpin/prefect"
    project.edit("dvc.yaml", "stages:\n", "stages:\n  note: {cmd: echo > note.txt, outs: [note.txt]}\n")
    assert "Stages run: 0" in project.run("python", "flows/pipeline.py", "bundle").stderr
    assert not server.exists()
    project.run("python", "flows/pipeline.py")
    assert server.exists() and (project.folder / "note.txt").exists()


def test_two_ranks_under_torchrun_match_one_process_on_one_host_or_two(project, tmp_path):
    sentences = project.json("metrics/tiny/data.json")["kept"]["train"]
    folder = "data/tiny/coupled/models/pos"

    def train(processes):
        # The last batch of each epoch has one sentence, and so leaves a rank with none.
        settings = f"{{epochs: 2, sentences: {sentences // 64 * 32 + 1}, processes: {processes}}}"
        params = re.sub(r"pos: \{training: .*", f"pos: {{training: {settings}}}", Path("params.yaml").read_text())
        Path("params.yaml").write_text(params)
        assert "train_coupled@tiny-pos" in project.repro("train_coupled@tiny-pos")
        return load_file(f"{folder}/weights.safetensors"), project.json(f"{folder}/history.json")["checks"]

    (one, one_checks), (two, two_checks) = train(1), train(2)
    torch.testing.assert_close(two, one, atol=2e-3, rtol=0)
    torch.testing.assert_close(two_checks, one_checks, atol=1e-4, rtol=0)
    assert not all(torch.equal(one[name], two[name]) for name in one)  # the sums were taken in another order

    # Two agents, each in a copy of its own. They meet through files, since a TCP store listens on every interface.
    meeting = {"PET_NNODES": "2", "PET_RDZV_BACKEND": "c10d", "PET_RDZV_CONF": "store_type=file"}
    meeting |= {"PET_RDZV_ENDPOINT": f"{tmp_path}/agents", "WORDPIN_RENDEZVOUS": (tmp_path / "ranks").as_uri()}
    meeting |= {"PET_LOCAL_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    shutil.rmtree(folder)
    hosts = [project, project.copy(tmp_path / "other")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda host: host.run("python", "stages/train_coupled.py", "tiny", "pos", **meeting), hosts))
    for host in hosts:
        torch.testing.assert_close(load_file(host.folder / folder / "weights.safetensors"), two, atol=0, rtol=0)

    project.edit("params.yaml", "processes: 2", "processes: 2, learning_rate: 1e30")
    project.run("python", "stages/plan.py")
    with pytest.raises(UserError, match="diverged"):  # and so it is not retried
        run_stage("train_coupled@tiny-pos", project.environment(WORDPIN_EVENTS="1"))
