"""`wordpin upgrade` on the stored project of each release."""

from pathlib import Path

import pytest

from tests.released.helpers import enter, keep_word_level_writer
from tests.servers import running, wait_until
from wordpin.pipeline.project import upgrade
from wordpin.storage import sha256_of, write_bytes

SCRIPT = Path("stages/split.py")


@pytest.fixture(params=[1, 2, 3])
def project(request, monkeypatch):
    return enter(request.getfixturevalue(f"folder_of_version_{request.param}"), monkeypatch)


@pytest.fixture
def latest(folder_of_version_3, monkeypatch):
    return enter(folder_of_version_3, monkeypatch)


def files():
    """Returns the hash of each file of the project, apart from those that git, DVC and wordpin keep for themselves."""
    kept = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] not in (".git", ".dvc", ".wordpin"))
    return {path: sha256_of(path) for path in kept if "__pycache__" not in path.parts}


def test_until_then_a_pipeline_command_only_says_to_upgrade(project, wordpin):
    before = files()
    assert "Run `wordpin upgrade`" in project.run("python", "stages/plan.py", check=False).stderr
    if Path("stages/run.py").exists():
        assert "Run `wordpin upgrade`" in project.run("python", "stages/run.py", "a.json", check=False).stderr
    for command in (["retrain"], ["schedule", "--cron", "0 3 * * *"], ["restore"]):
        result = wordpin(*command)
        assert result.status == 2 and "Run `wordpin upgrade`" in result.err
    assert "Would write dvc.yaml" in wordpin("upgrade", "--dry-run").out
    assert files() == before


def test_it_names_what_changed_leaves_no_placeholder_and_is_then_done(project, wordpin):
    said = wordpin("upgrade").out
    assert "read.personal is now drop" in said and "That retrains the writer" in said
    assert "personal" not in Path("params.yaml").read_text()
    assert not list(Path("data").rglob("skipped.txt")) and not Path("stages/run.py").exists()
    assert len(list(Path("versions/tiny").glob("*.dvc"))) == len(list(Path(".wordpin/versions/tiny").glob("[0-9]*")))
    assert "The project is up to date" in wordpin("upgrade").out


@pytest.mark.parametrize("writes", [0, 3, -3, -1])
def test_an_interrupted_upgrade_is_finished_by_the_next(latest, wordpin, monkeypatch, writes):
    planned = upgrade.plan_upgrade().files
    stop_at = [path for path, content in planned.items() if content is not None][writes]

    def interrupted(path, content):
        if path == stop_at:
            raise KeyboardInterrupt
        write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "write_bytes", interrupted)
        assert wordpin("upgrade").status == 130
    assert "Run `wordpin upgrade`" in wordpin("retrain").err
    assert wordpin("upgrade").status == 0
    assert {path: path.read_bytes() if path.exists() else None for path in planned} == planned


def test_a_users_stage_dependency_and_comment_stay(latest, wordpin):
    latest.edit("dvc.yaml", "stages:\n", "# Ours.\nstages:\n  publish: {cmd: cp -r data/tiny/generator /srv}\n")
    latest.edit("dvc.yaml", "/split.json\n      - ", "/split.json\n      - notes.txt\n      - ")
    assert wordpin("upgrade").status == 0
    graph = Path("dvc.yaml").read_text()
    assert all(part in graph for part in ("# Ours.", "cp -r data/tiny/generator /srv", "notes.txt"))


def test_an_edited_script_is_merged_if_git_has_its_original(latest, wordpin):
    latest.commit()
    SCRIPT.write_text(f"{SCRIPT.read_text()}# Ours.\n")
    assert wordpin("upgrade").status == 0
    assert SCRIPT.read_text().endswith("# Ours.\n") and "wordpin.corpus.prepare" in SCRIPT.read_text()


def test_a_script_that_cannot_be_merged_stays_and_holds_the_upgrade_back(latest, wordpin):
    SCRIPT.write_text("print('ours')\n")
    result = wordpin("upgrade")
    assert result.status == 1 and f"Merge {SCRIPT}.new into it" in result.out
    assert SCRIPT.read_text() == "print('ours')\n" and "Run `wordpin upgrade`" in wordpin("retrain").err
    Path(f"{SCRIPT}.new").unlink()
    assert wordpin("upgrade").status == 0 and SCRIPT.read_text() == "print('ours')\n"


def test_the_first_releases_rule_for_line_ends_is_replaced(folder_of_version_1, monkeypatch, wordpin):
    enter(folder_of_version_1, monkeypatch)
    Path(".gitattributes").write_text("*.png binary\n* text=auto eol=lf\n")
    assert "git add --renormalize" in wordpin("upgrade").out
    rules = Path(".gitattributes").read_text().splitlines()
    assert "*.png binary" in rules and "* text=auto eol=lf" not in rules


@pytest.mark.slow
def test_the_first_scheduled_retraining_reaches_a_decision(cached_embedding, project, prefect, tmp_path):
    keep_word_level_writer(Path("params.yaml"))
    project.upgrade()
    log, environment = tmp_path / "log", project.environment(PREFECT_RUNNER_POLL_FREQUENCY="3", **prefect)
    before = set(Path(".wordpin/versions/tiny").glob("*/decision.json"))

    def is_decided():
        said = log.read_text()
        assert "wordpin: " not in said and "Traceback" not in said, said
        return "tiny: version" in said or "nothing new" in said

    with running(["wordpin", "schedule", "--cron", "* * * * * */5"], log, project.folder, environment) as process:
        wait_until(lambda: process.poll() is not None or is_decided(), "the decision", 600)
        assert is_decided(), log.read_text()
    assert set(Path(".wordpin/versions/tiny").glob("*/decision.json")) > before
