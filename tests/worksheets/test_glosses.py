import pytest

from tests.worksheets.samples import listing, readings


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("bank (river)", "bank, meaning 'river'"),
        ("bank\u00a0(river)", "bank, meaning 'river'"),
        ("bank  (river)", "bank, meaning 'river'"),
        ("bank(side of a river)", "bank, meaning 'side of a river'"),
        ("bank (n.) (money)", "bank (noun), meaning 'money'"),
        ("put sth off (= postpone)", "put … off, meaning 'postpone'"),
        ("yard (unit of length)", "yard, meaning 'unit of length'"),
        ("BANK (RIVER)", "BANK, meaning 'river'"),
    ],
)
def test_a_bracket_with_a_word_of_content_is_a_meaning(line, reading):
    assert [each.lower() for each in readings(line)] == [reading.lower()]


@pytest.mark.parametrize(
    "line",
    [
        *("book (v.)", "agree (with sb)", "depend (on)", "look forward to (doing sth)", "(river) bank"),
        *("toward(s)", "colo(u)r", "go (went, gone)", "lie (lay, lain)", "mouse (mice)", "child (pl. children)"),
        *("flat (BrE)", "kid (informal)", "book (not a verb)", "television (TV)", "run (unit 2)", "house (maison)"),
    ],
)
def test_other_brackets_are_no_meanings(line):
    [entry] = listing(line, for_pins=True).entries
    assert "meaning" not in entry.request


def test_a_translation_that_is_also_an_english_word_is_known_by_the_rest_of_its_list():
    assert readings("bread (pain)\ncat (chat)\nhouse (maison)\ndog (chien)") == ["bread", "cat", "house", "dog"]
