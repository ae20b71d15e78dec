"""`wordpin generate --total`: data sets."""

import csv
import io
import json
import sqlite3
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.helpers import PRAISE
from wordpin.data_sets import output
from wordpin.data_sets.table import Columns
from wordpin.generation.constraints.labels import Labels
from wordpin.lineage.manifest import Manifest


@pytest.mark.parametrize("name", ["set.csv", "set.jsonl", "set.parquet"])
def test_a_data_set_carries_on_to_the_same_bytes(generate, monkeypatch, name):
    flags = ["--total", 70, "--safe"]
    assert generate(*flags, "--output", f"whole-{name}").status == 0
    finish = output.ResumableOutput.finish_request

    def interrupted(self, text, sentences):
        if self.requests == 6:
            self.write(text[:9])
            raise KeyboardInterrupt
        finish(self, text, sentences)

    with monkeypatch.context() as patch:
        patch.setattr(output, "SAVED_EVERY_SECONDS", 0)
        patch.setattr(output.ResumableOutput, "finish_request", interrupted)
        assert generate(*flags, "--output", name).status == 130
    assert "begun with another request" in generate("--total", 71, "--output", name).err
    assert "Carrying on after" in generate(*flags, "--output", name).err
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes() and not Path(f"{name}.progress").exists()


def test_a_data_set_is_varied_balanced_and_has_no_repeats(generate):
    rows = list(csv.DictReader(io.StringIO(generate("--total", 100, "--format", "csv").out)))
    assert len(rows) == len({row["text"] for row in rows}) == 100
    assert len({row["words"] for row in rows}) > 8
    assert min(Counter(row["sentiment"] for row in rows)[value] for value in ("negative", "positive")) >= 49
    words = [{row["words"] for row in rows if row["sentiment"] == value} for value in ("negative", "positive")]
    assert len(words[0] & words[1]) >= 4


def test_a_data_sets_rows_are_the_same_in_every_format_and_name_their_model(generate, wordpin):
    for name in ("set.csv", "set.jsonl", "set.parquet"):
        assert generate("--total", 12, "--output", name).status == 0
    header, *cells = csv.reader(Path("set.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header == [
        "words",
        "text",
        "sentiment",
        "real",
        "place",
        "credit",
        "sentiment_probability",
        "sense",
        "model",
    ]
    lines, table = list(map(json.loads, Path("set.jsonl").read_text().splitlines())), pq.read_table("set.parquet")
    expected = [(line["text"], line["labels"]["sentiment"], line["receipt"]["model"]) for line in lines]
    assert [(row[1], float(row[6]), row[8]) for row in cells] == expected and table.column_names[:-1] == header
    assert [(row["text"], row["sentiment_probability"], row["model"]) for row in table.to_pylist()] == expected
    assert [line["model"] for line in lines] == table["model"].to_pylist() and len(lines) == 12
    assert "12 of 12 sentences replayed" in wordpin("replay", "set.parquet", "--model", "data/tiny/generator").out
    assert sorted(path.name for path in Path().glob("set.*")) == ["set.csv", "set.jsonl", "set.parquet"]
    pq.write_table(table.set_column(2, "sentiment", [["positive"] * 12]), "edited.parquet")
    assert "asked_labels is" in wordpin("replay", "edited.parquet", "--model", "data/tiny/generator").out


def test_an_attribute_keeps_its_column_beside_a_new_one_of_that_name():
    assert list(Columns(["model"], of_data_set=True).types)[2::6] == ["model", "wordpin_model"]


def test_a_data_set_goes_past_the_best_real_sentences(generate):
    assert len(generate("--total", 30, "-n", 2, "--requests", "words.txt", "--real", "only").out.splitlines()) == 30


def test_a_data_set_that_runs_dry_stops_and_says_so(generate, monkeypatch):
    monkeypatch.setattr("wordpin.data_sets.selection.PATIENCE", 3)
    result = generate("--total", 5000, "--requests", "words.txt", "--real", "only", "--length", 5)
    assert result.status == 1 and "no new one" in result.err and result.out


def test_each_value_gets_the_words_of_its_own_text(generate):
    rows = generate("--total", 120, "--json").rows
    for value, other in (("negative", "1"), ("positive", "0")):
        pinned = {row["pins"][0]["word"] for row in rows if row["asked_labels"]["sentiment"] == value}
        assert len(pinned) > 5 and pinned.isdisjoint(PRAISE[other])


def test_a_top_up_counts_the_real_sentences(generate):
    real = Manifest.load(Path("data/tiny/generator")).label_counts["sentiment"]
    rows = generate("--top-up", (wanted := max(real.values()) + 2), "--json").rows
    assert Counter(row["asked_labels"]["sentiment"] for row in rows) + Counter(real) == dict.fromkeys(real, wanted)
    assert "real sentences already" in generate("--top-up", min(real.values())).err
    assert "needs an attribute" in generate("--top-up", 9999, "--label", "sentiment=negative").err
    assert generate("--top-up", 5, "--total", 5).status == 2


def test_a_full_disk_is_a_message_and_the_run_can_carry_on(generate, monkeypatch):
    connect = sqlite3.connect

    def on_a_tiny_disk(*arguments, **options):
        (record := connect(*arguments, **options)).execute("pragma max_page_count = 5")
        return record

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", on_a_tiny_disk)
        result = generate("--total", 100, "--output", "set.csv")
    assert result.status == 1 and "No space left on device" in result.err
    assert generate("--total", 100, "--output", "set.csv").status == 0


def test_a_list_that_asks_only_for_a_full_value_ends(generate, monkeypatch):
    monkeypatch.setattr("wordpin.data_sets.selection.PATIENCE", 2)
    real = Manifest.load(Path("data/tiny/generator")).label_counts["sentiment"]
    Path("one.jsonl").write_text(json.dumps({"words": "music", "labels": {"sentiment": max(real, key=real.get)}}))
    result = generate("--top-up", max(real.values()), "--requests", "one.jsonl")
    assert result.status == 1 and "no new one" in result.err


def test_a_value_that_gets_no_row_leaves_its_part_to_the_other(generate, monkeypatch):
    monkeypatch.setattr("wordpin.data_sets.selection.PATIENCE", 8)
    monkeypatch.setattr(Labels, "fault", lambda self, _: "failed" if "negative" in self.values.values() else None)
    result = generate("--total", 40, "--json")
    assert [row["asked_labels"]["sentiment"] for row in result.rows] == [
        "positive"
    ] * 40 and "negative (0)" in result.err
