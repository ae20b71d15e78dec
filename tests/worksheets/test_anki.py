"""The exercise, and decks as Anki's own library imports them."""

import pytest

from wordpin.data_sets.formats import whole_file
from wordpin.worksheets.exercise import WordGroup, exercise_of

SOURCE = {"file": "a/b.csv", "line": 3, "credit": "The authors", "licence": "CC0"}
# Users' collections hold such ids, so they must never change.
MONEY_ID, RIVERS_ID = "M&Zo6=X0T`", "C@Lmq.n^hz"


def row(text, written, word=None, **more):
    pin = {"word": word or written, "start": (start := text.index(written)), "end": start + len(written)}
    return {"text": text, "pins": [pin], "real": "source" in more, **more}


def test_no_form_of_an_answer_is_left_beside_its_gap():
    cat = row("She has a cat, and reads the cat's mood among cats and cattle.", "cat")
    exercise = exercise_of([WordGroup("cat", [cat])], "")
    assert exercise.tasks == ["She has a ________, and reads the ________'s mood among ________ and cattle."]


def test_it_says_when_forms_change_and_credits_once():
    rows = [row(f"{who} packed it.", "packed", "pack", source=SOURCE) for who in ("We", "They")]
    text = str(exercise_of([WordGroup("pack", rows)], "Week 3"))
    assert text.startswith("Week 3\nName: ") and "change their form" in text
    assert text.count("The authors") == 1 and "b.csv" not in text
    assert "change" not in exercise_of([WordGroup("pack", [row("Pack it.", "Pack", "pack")])], "").instruction


def test_a_typed_sentence_gets_its_gap_or_is_reported():
    rows = [{"text": text, "pins": [], "real": False} for text in ("She ran home.", "She walked.")]
    exercise = exercise_of([WordGroup("run", rows, ["run"])], "")
    assert (exercise.tasks, exercise.key, exercise.without_gap) == (["She ________ home."], ["ran"], ["She walked."])


def test_a_typed_phrase_has_its_parts_in_their_order():
    rows = [{"text": text, "pins": []} for text in ("I went to town to ask him to help.", "To ask is easy.")]
    assert exercise_of([WordGroup("ask sb to", rows, ["ask", "to"])], "").tasks == [
        "I went to town to ________ him ________ help."
    ]


@pytest.fixture
def imported(tmp_path, import_deck):
    def notes(groups, title, untitled="wordpin"):
        (path := tmp_path / "deck.apkg").write_bytes(whole_file("anki", groups, [], title, untitled))
        return import_deck(path)

    return notes


def bank(text, **more):
    return [WordGroup("bank", [row(text, "bank")], **more)]


def test_titled_decks_keep_apart_and_keep_their_ids_whatever_their_files_are_called(imported):
    imported(bank("A bank lends."), "Money", "week1")
    imported(bank("The bank was shut."), "Money", "week2")
    assert imported(bank("We sat on the bank.", hint="<rive>"), "Rivers", "week2") == {
        ("Money", "The ________ was shut."): MONEY_ID,
        ("Rivers", "We sat on the ________.<p><small>&lt;rive&gt;</small>"): RIVERS_ID,
    }


def test_untitled_decks_keep_apart_by_their_files_and_each_updates_its_own_cards(imported):
    imported(bank("A bank lends."), "", "week1")
    before = imported(bank("We sat on the bank."), "", "week2")
    assert before.keys() == {("week1", "A ________ lends."), ("week2", "We sat on the ________.")}
    after = imported(bank("The bank was shut."), "", "week1")
    assert after.pop(("week1", "The ________ was shut.")) == before.pop(("week1", "A ________ lends."))
    assert after == before


def test_the_command_line_names_an_untitled_deck_after_its_file(wordpin, bundle, import_deck, tmp_path):
    for seed, name in enumerate(["week1", "week2", "week1"]):
        path = tmp_path / f"{name}.apkg"
        wordpin("generate", "--model", bundle, "--word", "music", "-n", 1, "--seed", seed, "--output", path)
        notes = import_deck(path)
    assert sorted(deck for deck, _ in notes) == ["week1", "week2"]


def test_a_drop_shifts_no_card_and_a_redo_updates_its_own(imported):
    rows = [row(f"Bank {number}.", "Bank", number=number) for number in (1, 2, 3)]
    before = imported([WordGroup("bank", rows)], "Money")
    after = imported([WordGroup("bank", [rows[1], row("Bank again.", "Bank", number=3)])], "Money")
    assert after.pop(("Money", "________ again.")) == before.pop(("Money", "________ 3.")) and after == before
