"""From a word list to a worksheet or a data set."""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.generation.constraints.test_checks import INFO
from tests.helpers import NOUNS, PRAISE
from wordpin.data_sets import formats, output
from wordpin.data_sets.table import Columns
from wordpin.generation.constraints import registry
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.worksheets.exercise import GAP

EASY = [
    *NOUNS,
    *PRAISE["0"],
    *PRAISE["1"],
    "the",
    "was",
    "is",
    "and",
    "i",
    "thought",
    *(f"x{'y' * n}" for n in range(40)),
]


@pytest.fixture
def generate(wordpin, bundle, tmp_path, monkeypatch):
    shutil.copytree(bundle.parent, tmp_path / "data/tiny")
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("1. music\n2. plot/script\n")
    return lambda *arguments: wordpin("generate", *arguments)


def test_allow_lists_add_up_and_a_long_one_is_stored_once(generate, wordpin):
    Path("a.txt").write_text("\n".join(EASY[:20]))
    Path("b.csv").write_text("word,level\nvery,B2\n" + "".join(f"{word},A1\n" for word in EASY[20:]))
    flags = ["--allow", "a.txt", "--allow", "b.csv", "--allow-column", "word", "--allow-where", "level=A1"]
    result = generate("--requests", "words.txt", *flags, "--json")
    assert len(result.rows) == 10 and result.out.count('"xyyy"') == 1
    assert result.rows[0]["receipt"]["request"]["allow"]["words"] == EASY
    lines = result.out.splitlines()
    Path("all.jsonl").write_text("\n".join(reversed(lines)))
    assert "10 of 10 sentences replayed" in wordpin("replay", "all.jsonl", "--model", "data/tiny/generator").out
    Path("some.jsonl").write_text(lines[1])
    assert "Give that line too" in wordpin("replay", "some.jsonl", "--model", "data/tiny/generator").err


def test_bans_come_from_a_file_and_a_file_is_no_ban(generate):
    Path("rude.txt").write_text("Words\n- dull\n- awful/clumsy\n")
    refused = generate("--ban", "rude.txt")
    assert refused.status == 2 and "--ban-file" in refused.err
    used = [
        {t for row in generate(*flags, "--json", "-n", 30).rows for t in row["tokens"]}
        for flags in ([], ["--ban-file", "rude.txt"])
    ]
    assert used[0] - used[1] >= {"dull", "awful", "clumsy"}


def test_safe_keeps_out_every_form_but_not_what_is_pinned(generate, generator):
    Path("mine.txt").write_text("villains\nhero\n")
    rows = generate("--word", "hero", "--safe-list", "mine.txt", "--json", "-n", 30).rows
    assert len(rows) == 30 and not any("villain" in row["tokens"] for row in rows)
    assert any("villain" in row["tokens"] for row in generate("--word", "hero", "--json", "-n", 30).rows)
    [sentence] = generator.generate("hero", safe=True, n=1)
    constraints = Service.load("data/tiny/generator").constraints_of(Request.of(sentence.receipt["request"]))
    assert "not safe" in constraints.fault("The hero was shot with two guns.")
    assert not constraints.fault("The hero had begun with some skill.")


def test_an_address_is_written_only_if_pinned():
    assert "address" in registry.parse({}, INFO).fault("We saw it at www.example.org last night.")
    pinned = Request.of({"words": "www.example.org"}).values
    assert not registry.parse(pinned, INFO).fault("We saw it at www.example.org last night.")


def test_real_sentences_come_first_with_their_place_and_the_writer_fills_the_rest(generate, wordpin):
    flags = ["--word", "music", "--word", "dull", "--word", "plot", "--length", "8-12", "--json"]
    real = generate(*flags, "--real", "only", "-n", 50)
    count, lines = len(real.rows), Path("data/tiny/reviews.csv").read_text().splitlines()
    assert real.status == 1 and 0 < count < 50
    assert all(row["real"] and row["text"] in lines[row["source"]["line"] - 1].replace('""', '"') for row in real.rows)
    both = generate(*flags, "--real", "first", "-n", count + 2)
    assert [row["text"] for row in both.rows] == [row["text"] for row in real.rows + generate(*flags, "-n", 2).rows]
    Path("out.jsonl").write_text(both.out)
    assert wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").status == 0
    Path("out.jsonl").write_text(json.dumps(real.rows[0] | {"text": "The music was dull, the plot too."}))
    assert "no such sentence" in wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").out

    receipt = real.rows[0]["receipt"] | {"request": {"words": ["hero@1"], "real": "only"}}
    for forged, message in (({"pins": []}, "pins is []"), ({"receipt": receipt}, "does not meet its request")):
        Path("out.jsonl").write_text(json.dumps(real.rows[0] | forged))
        assert message in wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").out

    gone = real.rows[0]["source"]["document"]
    Path("params.yaml").write_text(json.dumps({"corpora": {"tiny": {"exclude": [gone]}}}))
    left = generate(*flags, "--real", "only", "-n", 50).rows
    assert {row["text"] for row in left} == {row["text"] for row in real.rows if row["source"]["document"] != gone}


def test_a_real_sentence_is_unchecked_where_its_corpus_is_not(generate, wordpin, tmp_path_factory, monkeypatch):
    [row] = generate("--word", "music", "--real", "only", "-n", 1, "--json").rows
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree("data/tiny/generator", elsewhere / "bundle")
    monkeypatch.chdir(elsewhere)
    Path("out.jsonl").write_text(json.dumps(row | {"text": "The music was invented."}))
    result = wordpin("replay", "out.jsonl", "--model", "bundle")
    assert result.status == 1
    assert "line 1: unchecked" in result.out and "0 of 1 sentences replayed exactly. 1 could not" in result.out


def test_real_sentences_need_the_corpus(generate):
    shutil.rmtree("data/tiny/splits")
    result = generate("--real", "first")
    assert result.status == 2 and "corpus" in result.err


def test_json_says_where_the_pins_stand_and_what_was_asked(generate):
    rows = generate("--word", "the plot@1", "--word", "dull|cheap", "--label", "Sentiment=Negative", "--json").rows
    assert len(rows) == 5
    for row in rows:
        first, second = (row["text"][pin["start"] : pin["end"]] for pin in row["pins"])
        assert (first, row["pins"][0]["position"], row["asked_labels"]) == ("The plot", 1, {"sentiment": "negative"})
        assert second == row["tokens"][row["pins"][1]["position"] - 1] in ("dull", "cheap")


def test_text_has_headings_and_the_key_fills_the_gaps(generate):
    flags = ["--requests", "words.txt", "-n", 2]
    a, b, c, d = [row["text"] for row in generate(*flags, "--json").rows]
    assert generate(*flags, "--format", "text").out == f"music\n  {a}\n  {b}\n\nplot/script\n  {c}\n  {d}\n\n"
    _, tasks, key = (part.splitlines() for part in generate(*flags, "--format", "cloze").out.split("\n\n"))
    filled = (
        task[3:].replace(GAP, "{}").format(*line[3:].split(", ")) for task, line in zip(tasks, key[1:], strict=True)
    )
    assert sorted(filled) == sorted([a, b, c, d]) and not any("music" in task for task in tasks)


@pytest.mark.parametrize("form", ["text", "cloze"])
def test_a_word_that_is_listed_twice_is_on_the_sheet_once(generate, form):
    Path("twice.txt").write_text("music\nplot/script\nmusic\n")
    once, twice = (generate("--requests", name, "-n", 2, "--format", form).out for name in ("words.txt", "twice.txt"))
    assert "music" in once and twice == once


def hostile(text):
    row = {"text": text, "pins": [{"word": "x", "start": 1, "end": 2}], "asked_labels": {"text": "@x"}, "real": False}
    return [formats.Group(text, [row])]


def test_no_cell_is_a_formula():
    content = formats.whole_file("csv", hostile("=1+2;=3"), ["text"], "").decode("utf-8-sig")
    header, row = csv.reader(io.StringIO(content))
    assert (header[:3], row[:3]) == (["words", "text", "label_text"], ["'=1+2;=3", "'=1+2;=3", "'@x"])


def notes_of(deck, tmp_path):
    database = sqlite3.connect(zipfile.ZipFile(deck).extract("collection.anki2", tmp_path))
    notes = dict(database.execute("select guid, flds from notes"))
    database.close()
    return notes


def test_a_deck_keeps_its_ids_and_its_text_stays_text(generate, tmp_path):
    decks = []
    for seed in (0, 1):
        assert generate("--requests", "words.txt", "--seed", seed, "--output", "words.apkg").status == 0
        decks.append(notes_of("words.apkg", tmp_path))
    assert len(decks[0]) == 10 and decks[0].keys() == decks[1].keys() and decks[0] != decks[1]
    [fields] = notes_of(
        io.BytesIO(formats.whole_file("anki", hostile("a <img> [sound:x]"), [], "a")), tmp_path
    ).values()
    assert "&lt;img&gt; &#91;sound" in fields and "<img" not in fields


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


def test_an_output_never_replaces_the_corpus(generate):
    Path("dvc.yaml").touch()
    Path("params.yaml").write_text("corpora: {tiny: {source: {path: words.txt}}}")
    assert generate("--output", "words.txt").status == 2 and "music" in Path("words.txt").read_text()


def test_a_data_set_that_runs_dry_stops_and_says_so(generate, monkeypatch):
    monkeypatch.setattr("wordpin.data_sets.jobs.PATIENCE", 3)
    result = generate("--total", 5000, "--requests", "words.txt", "--real", "only", "--length", 5)
    assert result.status == 1 and "no new one" in result.err and result.out


def test_an_edited_real_sentence_keeps_its_credit():
    source = {"file": "a.txt", "line": 3, "credit": "The Tatoeba Project", "licence": None}
    row = {"text": "The music was loud.", "real": False, "edited": True, "pins": [], "source": source}
    assert "[edited from: a.txt:3; The Tatoeba Project]" in formats._plain(formats.Group("music", [row]))


@pytest.mark.parametrize("form", ["cloze", "anki", "csv"])
def test_a_handout_is_safe_unless_the_user_says_otherwise(generate, monkeypatch, tmp_path, form):
    monkeypatch.setattr("wordpin.generation.constraints.safe._usual_list", lambda: ["was", "is"])

    def has_listed_word(*flags):
        assert generate("--word", "music", "--format", form, "--output", "out", *flags).status == 0
        text = str(notes_of("out", tmp_path)) if form == "anki" else Path("out").read_text()
        return " was " in text or " is " in text

    assert has_listed_word("--no-safe") and has_listed_word() == (form == "csv")
