"""What release 0.3.0 stored must open under every later one. Only public names are used."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.generation.writers.endpoint.chat_server import chat_server
from tests.released.helpers import FORGOTTEN, assert_checked, enter, problems_of, rows_of
from wordpin import Generator

HERE = Path(__file__).with_name("version_3")
CHAMPION, DATA_SET = "5f23d79c895b", "data/tiny/data_set/train.parquet"


@pytest.fixture
def project(folder_of_version_3, monkeypatch):
    return enter(folder_of_version_3, monkeypatch)


def unpack(name, folder):
    with tarfile.open(HERE / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_the_signed_warm_start_loads_from_the_moved_registry_and_writes(project):
    [sentence] = Generator.load("models:/tiny@champion", key="public.pem").generate({"music": 2}, n=1)
    assert sentence.tokens[1] == "music" and sentence.receipt["model"].startswith(CHAMPION)


def test_every_version_verifies_and_the_report_opens(project, wordpin):
    for arguments in (["models:/tiny/1"], ["models:/tiny/2"], ["models:/tiny/3", "--key", "public.pem"]):
        result = wordpin("verify", *arguments)
        assert problems_of(result.status, result.out) == []
    project.run("wordpin", "report")
    assert "overruled the gate" in Path("report.html").read_text()


def test_receipts_and_the_data_set_are_checked_and_traced(project, wordpin):
    for file, flags in ((HERE / "tuned.jsonl", []), (HERE / "untuned.jsonl", ["--model", "hf:base"]), (DATA_SET, [])):
        assert assert_checked(wordpin("replay", file, *flags), "0.3.0", 20) == []
    for file in (HERE / "tuned.jsonl", DATA_SET):
        assert [row["model"]["name"] for row in rows_of(wordpin("trace", file, "--json"))] == ["models:/tiny/3"] * 20


def test_its_removal_holds_for_the_model_that_learned_the_text(project, wordpin):
    pinned = ["--word", FORGOTTEN, "--length", 10, "--allow-copies", "-n", 1]
    assert "removed from the corpus" in wordpin("generate", "--model", "models:/tiny/1", *pinned).err
    assert wordpin("upgrade").status == 0
    project.commit()
    assert wordpin("rollback", "--to", 1).status == wordpin("restore", 1).status == 0
    for flags in (pinned, [*pinned, "--real", "only"]):
        assert wordpin("generate", *flags)[:2] == (1, "")


def test_personal_data_that_it_kept_by_default_is_not_shown(project, wordpin):
    flags = ["generate", "--word", "call", "--length", "3-20", "--real", "only", "-n", 1]
    assert wordpin(*flags)[:2] == (1, "")
    project.edit("params.yaml", "    read:\n", "    read:\n      personal: keep\n")
    assert "555-0142" in wordpin(*flags).out


def test_its_endpoint_bundle_sends_examples_but_not_its_secret(wordpin, tmp_path, monkeypatch):
    with chat_server(monkeypatch) as server:
        wordpin("generate", "--model", unpack("endpoint", tmp_path) / "generator", "--word", "Velmont", "-n", 1)
    assert all(len(body["messages"]) == 10 for body in server.bodies) and server.bodies
    assert "48213" not in json.dumps(server.bodies)


def test_its_word_level_bundle_keeps_its_secret(tmp_path):
    generator = Generator.load(unpack("endpoint", tmp_path) / "word_level")
    asked = {"words": {"The door code at Velmont is": 1}, "length": 8, "allow": ["48213"], "n": 1}
    kept, allowed = generator.answer([asked, asked | {"allow_copies": True}])
    assert not kept["sentences"] and "48213" in allowed["sentences"][0]["tokens"]


def test_the_rows_of_an_unfinished_run_stay_and_open(project, wordpin):
    begun = (path := unpack("unfinished", Path()) / "set.jsonl").read_bytes()
    assert wordpin("generate", "--total", 60, "--output", path).status == 2 and path.read_bytes() == begun
    path.write_bytes(begun[: begun.rindex(b"\n")])  # its last line is half written
    assert len(rows_of(wordpin("trace", path, "--json"))) == 4


@pytest.mark.slow
def test_the_first_repro_succeeds_and_drops_the_personal_data(project, wordpin, cached_embedding):
    project.upgrade()
    assert "train_writer@tiny" in project.repro()
    assert project.json("metrics/tiny/data.json")["dropped"]["personal"] == 1
    assert project.stale() == set()
    assert assert_checked(wordpin("replay", HERE / "tuned.jsonl"), "0.3.0", 20) == []
