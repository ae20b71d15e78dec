"""`wordpin generate --format` and `--output`: JSON, worksheets, tables and Anki decks."""

import csv
import io
import sqlite3
import zipfile
from pathlib import Path

import pytest

from wordpin.data_sets import formats
from wordpin.worksheets.exercise import GAP, WordGroup


def test_json_says_where_the_pins_stand_and_what_was_asked(generate):
    rows = generate("--word", "the plot@1", "--word", "dull|cheap", "--label", "Sentiment=Negative", "--json").rows
    assert len(rows) == 5
    for row in rows:
        first, second = (row["text"][pin["start"] : pin["end"]] for pin in row["pins"])
        assert (first, row["pins"][0]["position"], row["asked_labels"]) == ("The plot", 1, {"sentiment": "negative"})
        assert second == row["tokens"][row["pins"][1]["position"] - 1] in ("dull", "cheap")


def test_text_has_headings_and_the_key_fills_the_gaps(generate):
    # Without the ban, a sentence about the plot could mention the music too, outside any gap.
    Path("words.txt").write_text('music\n{"words": "plot|script", "ban": "music"}\n')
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
    return [WordGroup(text, [row])]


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


def test_an_output_never_replaces_the_corpus(generate):
    Path("dvc.yaml").touch()
    Path("params.yaml").write_text("corpora: {tiny: {source: {path: words.txt}}}")
    assert generate("--output", "words.txt").status == 2 and "music" in Path("words.txt").read_text()


def test_an_edited_real_sentence_keeps_its_credit():
    source = {"file": "a.txt", "line": 3, "credit": "The Tatoeba Project", "licence": None}
    row = {"text": "The music was loud.", "real": False, "edited": True, "pins": [], "source": source}
    assert "[edited from: a.txt:3; The Tatoeba Project]" in formats._plain(WordGroup("music", [row]))


@pytest.mark.parametrize("form", ["cloze", "anki", "csv"])
def test_a_handout_is_safe_unless_the_user_says_otherwise(generate, monkeypatch, tmp_path, form):
    monkeypatch.setattr("wordpin.generation.constraints.safe._usual_list", lambda: ["was", "is"])

    def has_listed_word(*flags):
        assert generate("--word", "music", "--format", form, "--output", "out", *flags).status == 0
        text = str(notes_of("out", tmp_path)) if form == "anki" else Path("out").read_text()
        return " was " in text or " is " in text

    assert has_listed_word("--no-safe") and has_listed_word() == (form == "csv")
