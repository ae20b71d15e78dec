"""No command's --output costs the user a file."""

import json
import shutil
from pathlib import Path

import pytest

from tests.inference.critic.stand_in import StandIn
from wordpin.data_sets import output
from wordpin.errors import TransientError

PARAMS = "corpora: {tiny: {source: {path: corpus}, vocabulary: {glove: {path: vectors.txt}}}}"
KEPT = [
    *("corpus/reviews.csv", "vectors.txt", "mlflow.db", "mlruns/1/meta.yaml", "dvc.lock", "params.yaml"),
    *("removals/tiny.json", "stages/run.py", ".git/HEAD", ".dvc/config", ".gitignore", "metrics/tiny/data.json"),
]


@pytest.fixture
def project(bundle, tmp_path, monkeypatch):
    shutil.copytree(bundle.parent, (folder := tmp_path / "shop") / "data/tiny")
    for name in [*KEPT, "dvc.yaml"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text({"params.yaml": PARAMS, "removals/tiny.json": RECORD}.get(name, "mine"))
    monkeypatch.chdir(folder)
    return folder


RECORD = json.dumps({"format_version": 1, "entries": []})


@pytest.mark.parametrize("command", ["generate", "report"])
@pytest.mark.parametrize("name", KEPT)
def test_a_projects_files_are_refused(project, wordpin, command, name):
    before = Path(name).read_bytes()
    result = wordpin(command, "--output", name)
    assert result.status == 2 and "would write over" in result.err and Path(name).read_bytes() == before


def test_so_are_they_through_a_link_and_from_outside(project, wordpin, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "linked.csv").write_text("mine")
    Path("corpus/linked.csv").symlink_to(elsewhere)
    (tmp_path / "alias.txt").symlink_to(project / "corpus/reviews.csv")
    shutil.copytree("data/tiny/generator", tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    for name in ("shop/mlflow.db", "shop/corpus/new.csv", "alias.txt", "linked.csv", "copy/README.md"):
        assert "would write over" in wordpin("generate", "--model", "shop/data/tiny/generator", "--output", name).err
    assert wordpin("generate", "--model", "copy", "--output", "shop/mine.txt").status == 0


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.txt", "out.parquet", "out.apkg"])
def test_a_finished_file_stays_until_its_replacement_is_whole(project, wordpin, monkeypatch, name):
    Path("words.txt").write_text("music\nplot\ncast\n")
    flags = ["generate", "--requests", "words.txt", "-n", 2, "--output", name]
    assert wordpin(*flags, "--seed", 1).status == 0
    finished, finish = Path(name).read_bytes(), output.ResumableOutput.finish_request

    def failing(self, text, sentences):
        if self.requests == 2:
            raise TransientError("The disk has gone.")
        finish(self, text, sentences)

    with monkeypatch.context() as patch:
        patch.setattr(output, "SAVED_EVERY_SECONDS", 0)
        patch.setattr(output.ResumableOutput, "finish_request", failing)
        assert wordpin(*flags).status == 1 and Path(name).read_bytes() == finished
    assert wordpin(*flags).status == 0 and Path(name).read_bytes() != finished
    assert [path.name for path in Path().glob("out.*")] == [name]
    if name != "out.apkg":  # a deck holds the time
        assert wordpin(*flags[:-1], f"new-{name}").status == 0
        assert Path(name).read_bytes() == Path(f"new-{name}").read_bytes()


def test_a_result_that_lacks_sentences_goes_beside_the_finished_file(project, wordpin):
    Path("words.txt").write_text("music\nzebra\n")
    flags = ["generate", "--requests", "words.txt", "--output", "out.txt"]
    assert wordpin(*flags).status == 2 and "music" in Path("out.txt").read_text()
    Path("out.txt").write_text("corrected by hand")
    for name in ("out.incomplete.txt", "out.incomplete-2.txt"):
        assert name in wordpin(*flags).err and "music" in Path(name).read_text()
    assert Path("out.txt").read_text() == "corrected by hand"


def test_a_data_set_is_not_resumed_with_another_critic(project, wordpin, monkeypatch):
    finish, flags = output.ResumableOutput.finish_request, ["generate", "--total", 30, "--output", "set.csv"]

    def interrupted(self, text, sentences):
        if self.requests == 3:
            raise KeyboardInterrupt
        finish(self, text, sentences)

    with monkeypatch.context() as patch:
        patch.setattr("wordpin.generation.service.load_critic", lambda device: StandIn())
        patch.setattr(output, "SAVED_EVERY_SECONDS", 0)
        patch.setattr(output.ResumableOutput, "finish_request", interrupted)
        assert wordpin(*flags).status == 130
    begun, result = Path("set.csv").read_bytes(), wordpin(*flags)
    assert result.status == 2 and "critic" in result.err and Path("set.csv").read_bytes() == begun
