"""A project and receipts that release 0.2.0 made must work under every later one. Only public names are used."""

import json
import re
import tarfile
from pathlib import Path

import pytest

from tests.released.helpers import FORGOTTEN, assert_checked, enter, problems_of, rows_of
from wordpin import Generator

HERE = Path(__file__).with_name("version_2")
COUNTS = {"tuned": 81, "untuned": 61, "word_level": 51}
BUNDLE, CHAMPION = "data/tiny/generator", "models:/tiny@champion"


def lines_of(name):
    return [json.loads(line) for line in (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def project(folder_of_version_2, monkeypatch):
    return enter(folder_of_version_2, monkeypatch)


def test_the_receipts_are_the_released_ones_and_have_every_key():
    assert {name: len(lines_of(name)) for name in COUNTS} == COUNTS
    assert {line["receipt"]["format_version"] for name in COUNTS for line in lines_of(name)} == {2}
    keys = {"words", "length", "ban", "allow", "allow_copies", "inflect", "count", "safe"}
    assert {key for line in lines_of("untuned") for key in line["receipt"]["request"]} == keys
    assert {key for line in lines_of("tuned") for key in line["receipt"]["request"]} == keys | {"labels", "real"}


def test_the_tuned_writers_receipts_are_checked(project, wordpin):
    result = wordpin("replay", HERE / "tuned.jsonl")
    assert_only_corrected_readings_fail("tuned", result)
    assert f"{sum(line['real'] for line in lines_of('tuned'))} of 81 sentences replayed exactly" in result.out


def test_the_untuned_bases_receipts_are_checked_against_its_weights(project, wordpin):
    assert_only_corrected_readings_fail("untuned", wordpin("replay", HERE / "untuned.jsonl", "--model", "hf:base"))
    weights = Path("base/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert "A receipt is of the model" in wordpin("replay", HERE / "untuned.jsonl", "--model", "hf:base").err


def test_the_word_level_writers_receipts_are_checked(folder_of_version_1, wordpin):
    result = wordpin("replay", HERE / "word_level.jsonl", "--model", folder_of_version_1 / BUNDLE)
    assert_only_corrected_readings_fail("word_level", result)


def assert_only_corrected_readings_fail(name, result):
    """That release wrote "C++" as "C + +", and let "cafe" past a ban on "café"."""
    faults = assert_checked(result, "0.2.0", COUNTS[name])
    failed = [lines_of(name)[int(re.search(r"line (\d+):", fault)[1]) - 1] for fault in faults]
    pins = {word for line in failed for word, _ in line["receipt"]["request"]["words"]}
    assert pins <= {"C++", ".NET", "20°C", "me@example.org", "cafe", "email"}, faults


@pytest.mark.parametrize("name", ["set.csv", "set.jsonl"])
def test_an_unfinished_data_set_is_not_resumed_and_loses_no_row(folder_of_version_1, wordpin, tmp_path, name):
    with tarfile.open(HERE / "unfinished.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    begun = (path := tmp_path / name).read_bytes()
    result = wordpin("generate", "--model", folder_of_version_1 / BUNDLE, "--total", 60, "--output", path)
    assert result.status == 2 and "or release" in result.err and path.read_bytes() == begun


def test_the_signed_champion_loads_from_the_moved_registry_and_writes(project):
    [sentence] = Generator.load(CHAMPION, key="public.pem").generate({"music": 2}, length=(6, 10), n=1)
    assert sentence.tokens[1] == "music"
    assert sentence.receipt["model"] == lines_of("tuned")[0]["receipt"]["model"]


def test_both_versions_verify_and_only_the_second_is_signed(project, wordpin):
    def problems(*arguments):
        result = wordpin("verify", *arguments)
        return problems_of(result.status, result.out)

    assert problems("models:/tiny/1") == problems("models:/tiny/2", "--key", "public.pem") == []
    assert problems("models:/tiny/1", "--key", "public.pem") == ["models:/tiny/1 is not signed"]


def test_the_removal_holds(project, wordpin):
    (use,) = rows_of(wordpin("lineage", "--sentence", FORGOTTEN, "--json"))
    assert use["model"] == "models:/tiny/1"
    result = wordpin("generate", "--word", FORGOTTEN, "--length", 10, "--allow-copies")
    assert (result.status, result.out) == (1, "") and "removed from the corpus" in result.err


def test_trace_and_the_report_do_not_claim_to_know_what_was_learned(project, wordpin):
    rows = rows_of(wordpin("trace", HERE / "tuned.jsonl", "--json"))
    assert {near["learned_by"] for row in rows for near in row["nearest"]} == {None}
    assert project.run("wordpin", "report").returncode == 0
    assert "not recorded by the release that built it" in Path("report.html").read_text()


@pytest.mark.slow
def test_the_first_repro_succeeds_and_the_old_receipts_are_still_checked(project, wordpin, cached_embedding):
    project.upgrade()
    assert "train_writer@tiny" in project.repro()
    assert project.run("wordpin", "verify").returncode == 0
    assert project.stale() == set()
    assert_only_corrected_readings_fail("tuned", wordpin("replay", HERE / "tuned.jsonl"))
