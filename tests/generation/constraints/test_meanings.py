import pytest

from wordpin.errors import UserError
from wordpin.generation.receipts import with_lists


def test_a_meaning_goes_with_its_pin_on_one_line(constraints_of):
    plan = constraints_of(words=["bank|shore", "plot"], meaning={"Bank": " side of\na river "}).plan
    assert [pin.meaning for pin in plan.pins] == ["side of a river", ""]


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ({"cast": "actors"}, "not pinned"),
        ({"plot": "story", "PLOT": "land"}, "two meanings"),
        ({"plot": " "}, "meaning must be"),
        ({"plot": "long " * 20}, "at most 80"),
    ],
)
def test_a_wrong_meaning_is_refused(constraints_of, meaning, message):
    with pytest.raises(UserError, match=message):
        constraints_of(words="plot", meaning=meaning)


def test_meanings_come_from_flags_and_lists_and_are_printed(wordpin, tuned_bundle, bundle, tmp_path):
    (words := tmp_path / "words.txt").write_text("plot (story)\nplot (land)\ncast\n")
    flags = "--requests", words, "--meaning", "cast=actors", "--meaning", "plot=plan", "-n", 1, "--json"
    result = wordpin("generate", "--model", tuned_bundle, *flags)
    meanings = [row["receipt"]["request"]["meaning"] for row in result.rows]
    assert meanings == [{"plot": "story"}, {"plot": "land"}, {"cast": "actors"}]
    assert "'plot (land)' is read as: plot, meaning 'land'" in result.err
    assert "cannot choose a meaning" in wordpin("generate", "--model", bundle, *flags).err
    assert wordpin("generate", "--model", bundle, "--word", "plot", "--meaning", "story").status == 2


def test_a_meaning_is_not_taken_for_a_shortened_word_list():
    row = {"receipt": {"request": {"words": [["sha256", None]], "meaning": {"sha256": "a hash"}}}}
    assert with_lists(row, {}) == row
