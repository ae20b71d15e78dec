"""The exercise, and decks as Anki's own library imports them."""

import genanki
import pytest
from anki.collection import Collection, ImportAnkiPackageRequest

from wordpin.serving.exercise import Group, exercise_of
from wordpin.serving.exports import whole_file

SOURCE = {"file": "a/b.csv", "line": 3, "credit": "The authors", "licence": "CC0"}


def row(text, written, word=None, **more):
    pin = {"word": word or written, "start": (start := text.index(written)), "end": start + len(written)}
    return {"text": text, "pins": [pin], "real": "source" in more, **more}


def test_no_form_of_an_answer_is_left_beside_its_gap():
    cat = row("She has a cat, and reads the cat's mood among cats and cattle.", "cat")
    exercise = exercise_of([Group("cat", [cat])], "")
    assert exercise.tasks == ["She has a ________, and reads the ________'s mood among ________ and cattle."]


def test_it_says_when_forms_change_and_credits_once():
    rows = [row(f"{who} packed it.", "packed", "pack", source=SOURCE) for who in ("We", "They")]
    text = str(exercise_of([Group("pack", rows)], "Week 3"))
    assert text.startswith("Week 3\nName: ") and "change their form" in text
    assert text.count("The authors") == 1 and "b.csv" not in text
    assert "change" not in exercise_of([Group("pack", [row("Pack it.", "Pack", "pack")])], "").instruction


def test_a_typed_sentence_gets_its_gap_or_is_reported():
    rows = [{"text": text, "pins": [], "real": False} for text in ("She ran home.", "She walked.")]
    exercise = exercise_of([Group("run", rows, ["run"])], "")
    assert (exercise.tasks, exercise.key, exercise.without_gap) == (["She ________ home."], ["ran"], ["She walked."])


def test_a_typed_phrase_has_its_parts_in_their_order():
    rows = [{"text": text, "pins": []} for text in ("I went to town to ask him to help.", "To ask is easy.")]
    assert exercise_of([Group("ask sb to", rows, ["ask", "to"])], "").tasks == [
        "I went to town to ________ him ________ help."
    ]


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Imports a deck, and returns every note by its deck and its front."""
    collection, clock = Collection(str(tmp_path / "collection.anki2")), iter(range(1_800_000_000, 1_900_000_000, 100))
    monkeypatch.setattr(genanki.package, "time", type("Clock", (), {"time": clock.__next__}))  # a later deck is newer

    def notes(groups, title):
        (path := tmp_path / "deck.apkg").write_bytes(whole_file("anki", groups, [], title))
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path)))
        cards = map(collection.get_card, collection.find_cards(""))
        return {(collection.decks.name(card.did), card.note()["Gap"]): card.note().guid for card in cards}

    yield notes
    collection.close()


def test_titled_decks_keep_apart_and_an_untitled_one_keeps_its_ids(imported):
    untitled = imported([Group("bank", [row("A bank lends.", "bank")])], "")
    assert untitled == {("wordpin", "A ________ lends."): genanki.guid_for("wordpin", "bank", 1)}
    imported([Group("bank", [row("The bank was shut.", "bank")])], "Money")
    notes = imported([Group("bank", [row("We sat on the bank.", "bank")], hint="<rive>")], "Rivers")
    later = {("Money", "The ________ was shut."), ("Rivers", "We sat on the ________.<p><small>&lt;rive&gt;</small>")}
    assert notes.keys() == {*untitled, *later}


def test_a_drop_shifts_no_card_and_a_redo_updates_its_own(imported):
    rows = [row(f"Bank {number}.", "Bank", number=number) for number in (1, 2, 3)]
    before = imported([Group("bank", rows)], "Money")
    after = imported([Group("bank", [rows[1], row("Bank again.", "Bank", number=3)])], "Money")
    assert after.pop(("Money", "________ again.")) == before.pop(("Money", "________ 3.")) and after == before
