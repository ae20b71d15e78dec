import os
import re
import signal
from contextlib import ExitStack

import psutil
import pytest

from tests.end_to_end.project import Project, served
from tests.helpers import write_reviews
from tests.servers import ask, running, wait_until
from wordpin.pipeline.tracking.registry import Registry

EVERY_TEN_SECONDS = "* * * * * */10"


def checkpoints():
    import boto3  # only `make test-services` installs it

    found = boto3.client("s3").list_objects_v2(Bucket="wordpin", Prefix="dvc/wordpin-checkpoints/tiny/train_writer/")
    return found.get("Contents", [])


@pytest.mark.slow
def test_a_worker_is_killed_in_training_and_another_finishes_from_its_checkpoint(
    services, tmp_path, monkeypatch, wordpin
):
    project = Project.create(tmp_path / "project")
    project.edit("params.yaml", "    exclude: []\n", "    exclude: []\n    studies: false\n")
    project.edit("params.yaml", "machine: {", "machine: {checkpoint_seconds: 0.2, ")
    project.upgrade()
    project.run("dvc", "remote", "add", "--default", "shared", "s3://wordpin/dvc")
    assert "version 1 was promoted" in project.run("wordpin", "retrain").stderr
    write_reviews(project.folder / "corpus/more.csv", count=1500, seed=1)
    project.commit()
    project.run(
        "wordpin", "schedule", "--cron", EVERY_TEN_SECONDS, "--pool", "cpus", "--repository", project.folder.as_uri()
    )
    monkeypatch.chdir(project.folder)

    def runs(*states):
        return ask(
            services,
            "flow_runs/filter",
            flow_runs={"state": {"type": {"any_": states}}, "deployment_id": {"is_null_": False}},
        )

    with ExitStack() as stack:
        workers = {}
        for name in ("first", "second"):
            (folder := tmp_path / name).mkdir()
            command, variables = (
                ["prefect", "worker", "start", "--pool", "cpus"],
                project.environment(TMPDIR=str(folder)),
            )
            workers[folder / "log"] = stack.enter_context(running(command, folder / "log", folder, variables))
        wait_until(checkpoints, "the writer's first checkpoint", 900)
        [busy], [killed] = [log for log in workers if "encode@tiny: done" in log.read_text()], runs("RUNNING")
        for process in [worker := psutil.Process(workers.pop(busy).pid), *worker.children(recursive=True)]:
            os.kill(process.pid, signal.SIGKILL)
        assert wait_until(lambda: runs("CRASHED"), "the dead run to end", 280)[0]["id"] == killed["id"]
        [log] = workers
        wait_until(lambda: runs("COMPLETED", "FAILED"), "the next run", 1200)
        assert re.search(r"Carrying on from step [1-9].*version 2 was promoted", log.read_text(), re.S), log.read_text()

    assert log.read_text().partition("was promoted")[0].count("Beginning flow run") == 1 and not checkpoints()
    registry = Registry("tiny")
    tracked = registry.client.search_runs([registry.client.get_experiment_by_name("tiny").experiment_id])
    assert sorted(run.info.status for run in tracked if run.info.run_name == "writer") == ["FINISHED"] * 2 + ["KILLED"]

    project.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    Project(tmp_path / "clone", project.package).run("wordpin", "restore")
    assert served(wordpin) == registry.aliased().tags["digest"] != project.digest
