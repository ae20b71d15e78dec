"""Tests decks by importing them with Anki's own library."""

import pytest

from tests.worksheets.samples import row
from wordpin.data_sets.formats import whole_file
from wordpin.worksheets.exercise import WordGroup

# Users' collections hold such ids, so they must never change.
MONEY_ID, RIVERS_ID = "M&Zo6=X0T`", "C@Lmq.n^hz"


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
