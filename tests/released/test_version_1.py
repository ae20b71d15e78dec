"""A project and receipts that release 0.1.0 made must work under every later one. Only public names are used."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.released.helpers import assert_checked, enter, keep_word_level_writer, problems_of, rows_of

RECEIPTS = Path(__file__).with_name("receipts.jsonl")
LINES = [json.loads(line) for line in RECEIPTS.read_text(encoding="utf-8").splitlines()]
COUNT = 194
DIGEST = "d669ce24de5fd6df90774c3d3d6cd667d3fe70c6131b4e3ae19100b367306456"
BUNDLE, VERSION = "data/tiny/generator", "models:/tiny/1"
TRAINED_ON = {"text": "Even Mr. Smith can see the lovely villain.", "file": "more.csv", "line": 470}


@pytest.fixture
def project(folder_of_version_1, monkeypatch):
    return enter(folder_of_version_1, monkeypatch)


def assert_only_corrected_readings_fail(result):
    """That release wrote a doubled pin once, ignored a pin's capitals, and let "film's" past a ban on "film"."""
    failed = [int(re.search(r"line (\d+):", fault)[1]) for fault in assert_checked(result, "0.1.0", COUNT)]
    assert failed == [141, 142, 143, 144, *range(146, 150), 152, *range(155, 159), 169, 173, *range(186, 195)]


def test_the_receipts_are_the_released_ones():
    assert len(LINES) == COUNT
    assert {(line["receipt"]["format_version"], line["receipt"]["model"]) for line in LINES} == {(1, DIGEST)}


def test_the_bundle_loads_and_writes(generator_of_version_1):
    sentences = generator_of_version_1.generate({"music": 2}, length=(6, 10), labels={"sentiment": "positive"}, n=3)
    assert len(sentences) == 3
    for sentence in sentences:
        assert sentence.tokens[1] == "music"
        assert 6 <= len(sentence.tokens) <= 10
        assert sentence.labels["sentiment"] > 0.6
        assert sentence.receipt["model"] == DIGEST


def test_every_receipt_is_checked_from_the_bundle_alone(folder_of_version_1, tmp_path, monkeypatch, wordpin):
    bundle = shutil.move(folder_of_version_1 / BUNDLE, tmp_path / "bundle")
    monkeypatch.chdir(tmp_path)
    assert_only_corrected_readings_fail(wordpin("replay", RECEIPTS, "--model", bundle))


def test_replay_finds_a_sentence_that_breaks_its_constraints(project, wordpin):
    pinned = next(line for line in LINES if line["receipt"]["request"].get("words"))
    lines = [pinned, pinned | {"text": "It was never written at all."}]
    Path("two.jsonl").write_text("\n".join(map(json.dumps, lines)))
    [fault] = assert_checked(wordpin("replay", "two.jsonl"), "0.1.0", 2)
    assert "line 2" in fault and "lacked a pinned word" in fault


def test_replay_refuses_another_model(bundle, wordpin):
    result = wordpin("replay", RECEIPTS, "--model", bundle)
    assert (result.status, result.out) == (1, "") and f"is of the model {DIGEST:.16}" in result.err


def test_verify_finds_nothing_altered_until_something_is(project, wordpin):
    assert problems_of(*wordpin("verify")[:2]) == []
    with Path(weights := f"{BUNDLE}/writer/weights.safetensors").open("ab") as file:
        file.write(b" ")
    assert any(weights in line for line in problems_of(*wordpin("verify")[:2]))


def test_the_version_verifies_until_its_record_is_altered(project, wordpin):
    def damage():
        """The archive has no mlflow.db."""
        result = wordpin("verify", VERSION)
        return [line for line in problems_of(result.status, result.out) if "There is no registry" not in line]

    assert damage() == []
    with Path(params := ".wordpin/versions/tiny/1/params.yaml").open("a") as file:
        file.write("\n")
    assert any(params in line for line in damage())


def test_trace_leads_from_receipts_to_the_corpus(project, wordpin):
    rows = rows_of(wordpin("trace", RECEIPTS, "--json"))
    assert [row["text"] for row in rows] == [line["text"] for line in LINES]
    for row in rows:
        assert (row["model"]["name"], row["model"]["digest"]) == (VERSION, DIGEST)
        assert {source["file"] for source in row["sources"]} == {"more.csv", "reviews.csv"}
        assert row["nearest"]
        for near in row["nearest"]:
            document = Path("corpus", near["file"]).read_text().splitlines()[near["line"] - 1]
            assert near["text"] in document.replace('""', '"')


def test_trace_and_lineage_find_a_training_sentence(project, wordpin):
    Path("one.txt").write_text(TRAINED_ON["text"])
    (traced,) = rows_of(wordpin("trace", "one.txt", "--json"))
    assert traced["nearest"][0].items() >= TRAINED_ON.items()
    (use,) = rows_of(wordpin("lineage", "--sentence", TRAINED_ON["text"], "--json"))
    assert use.items() >= (TRAINED_ON | {"model": VERSION, "digest": DIGEST}).items()


@pytest.mark.parametrize("target", [BUNDLE, VERSION])
def test_lineage_leads_from_the_model_to_its_sources(project, wordpin, target):
    (chain,) = rows_of(wordpin("lineage", target, "--json"))
    assert chain["digest"] == DIGEST
    assert chain["stages"].keys() >= {"bundle@tiny", "train_writer@tiny", "split@tiny", "fetch@tiny"}
    assert chain["sources"]["tiny"]["sha256"].keys() == {"more.csv", "reviews.csv"}


def test_the_report_opens_before_anything_is_rebuilt(project):
    project.run("wordpin", "report")
    page = Path("report.html").read_text()
    assert "not measured by that release" in page


@pytest.mark.slow
def test_the_project_rebuilds_and_its_old_receipts_are_still_checked(project, wordpin):
    """New text makes it another model, so the old one has to come from its record and DVC's cache."""
    Path("corpus/new.csv").write_text("text,label\nThe scenery in the film was warm and very clever.,1\n")
    keep_word_level_writer(params := Path("params.yaml"))
    params.write_text(params.read_text().replace("epochs: 3, batch_size: 32", "epochs: 1, batch_size: 64"))  # for speed
    project.upgrade()
    assert "register@tiny" in project.repro("register@tiny")
    assert project.repro("register@tiny") == set()

    new = rows_of(wordpin("generate", "--word", "music", "--json"))[0]["receipt"]["model"]
    assert new != DIGEST
    names = {row["digest"]: row["model"] for row in rows_of(wordpin("lineage", "--file", "more.csv", "--json"))}
    assert names.keys() == {DIGEST, new}
    for name in names.values():
        result = wordpin("verify", name)
        assert problems_of(result.status, result.out) == []
    assert_only_corrected_readings_fail(wordpin("replay", RECEIPTS))
    Path("one.jsonl").write_text(json.dumps(LINES[0]))
    assert rows_of(wordpin("trace", "one.jsonl", "--json"))[0]["model"]["digest"] == DIGEST
