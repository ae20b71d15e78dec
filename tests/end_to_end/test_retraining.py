import json
import re
import shutil
from pathlib import Path

from tests.end_to_end.project import PLANTED, Project, served
from tests.helpers import write_reviews
from tests.servers import answers, ask, mlflow_server, running, wait_until
from wordpin.pipeline.tracking.registry import Registry

EVERY_FIVE_SECONDS = "* * * * * */5"


def event(api, name):
    """Waits until Prefect has an event of that name, and returns its payload."""
    query = {"filter": {"event": {"name": [name]}}}
    return wait_until(lambda: ask(api, "events/filter", **query)["events"], name)[0]["payload"]


def test_a_schedule_fires_and_shuffled_words_are_rejected(project, wordpin, tmp_path):
    champion, log, address = project.digest, tmp_path / "log", project.folder / ".wordpin/prefect/address"
    write_reviews(project.folder / "corpus/reviews.csv", seed=1, shuffled=True)
    stopped = project.run("wordpin", "retrain", check=False)
    assert stopped.returncode == 1 and re.search("length_drift is .*reviews.csv:", stopped.stderr, re.S)
    project.edit("params.yaml", "gate: {", "gate: {max_length_drift: null, ")
    command = ["wordpin", "schedule", "--cron", EVERY_FIVE_SECONDS]
    with running(command, log, project.folder, project.environment(PREFECT_RUNNER_POLL_FREQUENCY="3")) as schedule:

        def runs(*states):
            assert schedule.poll() is None, log.read_text()
            scheduled = {"state": {"type": {"any_": states}}, "deployment_id": {"is_null_": False}}
            return ask(address.read_text(), "flow_runs/filter", flow_runs=scheduled)

        wait_until(lambda: address.exists() or schedule.poll() is not None, "the server")
        api = address.read_text()
        assert api.startswith("http://127.0.0.1:")
        wait_until(lambda: "writer: epoch" in log.read_text() or runs("FAILED", "CRASHED"), "training", 400)
        assert (served(wordpin), len(runs("RUNNING"))) == (champion, 1), log.read_text()
        assert wait_until(lambda: runs("COMPLETED", "FAILED"), "the run")[0]["state_type"] == "COMPLETED", (
            log.read_text()
        )
        assert runs("CANCELLED")  # those that were due meanwhile
        assert event(api, "wordpin.version.rejected").items() >= {"version": 2, "champion": 1}.items()
        schedule.kill()
        wait_until(lambda: not answers(f"{api}/health"), "the server to stop", 30)

    tags = Registry("tiny").with_digest(project.digest).tags
    assert tags["decision"] == "rejected" and float(tags["champion_held_out.gain"]) < -0.2
    assert served(wordpin) == served(wordpin, "--model", "models:/tiny@champion") == champion != project.digest
    assert re.search("nothing new.*wordpin promote 2", project.run("wordpin", "retrain").stderr, re.S)

    assert wordpin("promote", "2", "--why", " ").status == 2
    assert wordpin("promote", "2", "--why", "It's a poem.").status == 0 and served(wordpin) == project.digest
    [entry] = project.json(".wordpin/versions/tiny/2/overruled.json")["entries"]
    assert entry.items() >= {"why": "It's a poem.", "gate": "rejected", "replaced": "1"}.items()
    decision = project.json(".wordpin/versions/tiny/2/decision.json")
    assert decision["decision"] == "rejected" and decision["samples"][0]["champion"]
    assert wordpin("report").status == 0
    top = (project.folder / "report.html").read_text().partition("The last run")[0]
    for part in (
        "models:/tiny/2",
        "Served since 20",
        "overruled the gate at",
        "a poem",
        "reviews.csv",
        "sentence before",
    ):
        assert part in top
    assert wordpin("verify", "models:/tiny/2").status == wordpin("rollback").status == 0

    # Neither a lost registry nor a damaged copy lets the rejected model in.
    (project.folder / ".wordpin/champions/tiny/habits.safetensors").write_bytes(b"")
    project.run("wordpin", "rollback", "--to", "1")
    (project.folder / "mlflow.db").unlink()
    project.run("dvc", "repro", "--force", "--single-item", "register@tiny")
    assert project.run("wordpin", "generate", "--json", "--model", "models:/tiny@champion").stdout.count(champion) == 5


def test_data_that_fails_its_checks_never_trains_and_only_passing_faults_are_retried(project, wordpin, prefect):
    champion = project.digest
    write_reviews(project.folder / "corpus/reviews.csv", count=60)
    counted = "from pathlib import Path\nwith Path('{}').open('a') as f: f.write('x')\n"
    project.edit("stages/checks.py", "def main", counted.format("checked") + "def main")
    fault = "if Path('fetched').read_text() == 'x': raise ConnectionError\n"
    project.edit("stages/fetch.py", "def main", counted.format("fetched") + fault + "def main")
    assert "fetch@tiny" in project.run("wordpin", "retrain", "--dry-run").stdout and not Path("fetched").exists()

    result = project.run("wordpin", "retrain", "--json", check=False, **prefect)
    assert json.loads(result.stdout).items() >= {"corpus": "tiny", "outcome": "failed"}.items()
    assert "data checks failed" in event(prefect["PREFECT_API_URL"], "wordpin.retraining.failed")["reason"]
    assert result.returncode == 1 and "lower checks.min_sentences" in result.stderr
    assert "Traceback" not in result.stderr and "epoch" not in result.stderr
    assert [(project.folder / name).read_text() for name in ("fetched", "checked")] == ["xx", "x"]
    assert (served(wordpin), len(Registry("tiny").versions())) == (champion, 1)
    named = {"flows": {"name": {"any_": ["wordpin-retrain"]}}, "flow_runs": {"state": {"type": {"any_": ["FAILED"]}}}}
    assert "data checks failed" in ask(prefect["PREFECT_API_URL"], "flow_runs/filter", **named)[0]["state"]["message"]


def test_a_worker_promotes_more_data_and_any_clone_can_fetch_audit_or_roll_it_back(
    project, wordpin, prefect, tmp_path, monkeypatch
):
    """The project lies in a subfolder of its repository."""
    (repository := tmp_path / "repository").mkdir()
    shutil.move(".git", repository)
    project.folder = Path(shutil.move(project.folder, repository / "sentences"))
    monkeypatch.chdir(project.folder)
    first, receipts = project.digest, tmp_path / "receipts.jsonl"
    receipts.write_text(wordpin("generate", "--json").out)
    project.run("dvc", "remote", "add", "--default", "shared", str(tmp_path / "remote"))
    assert "nothing new" in project.run("wordpin", "retrain").stderr  # but it pushes the champion
    write_reviews(project.folder / "corpus/more.csv", count=1000, seed=1)
    [planted] = wordpin("lineage", "--sentence", PLANTED, "--json").rows
    project.edit("params.yaml", "exclude: []", f"exclude: [{planted['document']}]")
    project.commit()

    Registry("tiny")  # mends the copied database's paths
    with mlflow_server(project.folder / "mlflow.db", tmp_path) as uri:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        flags = ["--cron", "0 0 1 1 *", "--timezone", "Asia/Tokyo", "--pool", "cpus"]
        flags += ["--repository", repository.as_uri()]
        project.run("wordpin", "schedule", *flags, **prefect)
        [deployment] = ask(prefect["PREFECT_API_URL"], "deployments/filter")
        assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"
        ask(prefect["PREFECT_API_URL"], f"deployments/{deployment['id']}/create_flow_run")
        (tmp_path / "worker").mkdir()
        worker = Project(tmp_path / "worker", project.package)
        log = worker.run("prefect", "worker", "start", "--pool", "cpus", "--run-once", merged=True, **prefect).stdout
        assert re.search(r"version 2 was promoted: it is [\d.]+% better", log), log
        assert event(prefect["PREFECT_API_URL"], "wordpin.version.promoted")["corpus"] == "tiny"
        second = served(wordpin, "--model", "models:/tiny@champion")

        project.run("git", "clone", "--quiet", repository, tmp_path / "third")
        monkeypatch.chdir(third := tmp_path / "third/sentences")
        assert wordpin("restore").status == 0
        shutil.rmtree("data")
        shutil.rmtree(".dvc/cache")
        Project(third).run("dvc", "pull", "bundle@tiny", "split@tiny")
        assert served(wordpin) == second != first

        monkeypatch.chdir(project.folder)
        assert wordpin("lineage", "--sentence", PLANTED).status == 1  # it cannot know without the new data
        assert wordpin("restore", "2").status == 0
        assert project.json("metrics/tiny/data.json")["dropped"]["excluded"] == 1
        for question, versions in ((("--sentence", PLANTED), [1]), (("--file", "corpus/more.csv"), [2])):
            found = wordpin("lineage", *question, "--json")
            assert (found.status, [row["model"] for row in found.rows]) == (0, [f"models:/tiny/{n}" for n in versions])
        assert wordpin("verify", "models:/tiny/1").status == wordpin("verify", "models:/tiny/2").status == 0
        assert wordpin("replay", receipts).status == 0

        assert wordpin("rollback").status == 0
        assert served(wordpin) == served(wordpin, "--model", "models:/tiny@champion") == first
        assert "No version before 1" in wordpin("rollback").err
