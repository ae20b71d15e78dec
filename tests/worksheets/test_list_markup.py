import pytest

from tests.worksheets.samples import WORDS, listing, words
from wordpin.errors import UserError


def test_a_mark_that_belongs_to_its_word_stays():
    lines = [
        "f*ck",
        "sh**",
        "bull****",
        "snake_case_name",
        "cut&copy",
        "R&D",
        "col·legi",
        "🖕",
        "2-faced",
        "3-way",
    ]
    assert words("\n".join(lines)) == lines
    assert words("don`t, can`t, f*ck, sh*t") == ["don`t", "can`t", "f*ck", "sh*t"]
    assert words('{"words": "*a* &amp; b"}') == ['{"words": "*a* &amp; b"}']


@pytest.mark.parametrize("edge", ["|", ""])
def test_a_markdown_table_with_text_around_it(edge):
    rows = ["Word | Meaning", ":--- | ---", "**plum** | prune", "ice cream | glace", "colour/color | couleur"]
    content = "\n".join(["Here is your list:", *(f"{edge} {row} {edge}" for row in rows), "Good luck, all!"])
    with pytest.raises(UserError, match="columns 1 'Word', 2 'Meaning'"):
        words(content)
    assert words(content, "1") == words(content, "word") == WORDS
    found = listing(content, "word")
    assert [entry.hint for entry in found.entries] == ["prune", "glace", "couleur"]
    assert [line for line, _ in found.left_out] == [1, 2, 3, 7]


def test_a_markdown_tables_header_is_no_word_whatever_it_says():
    tables = "| Term | Example |\n|-|-|\n| den\\|lounge | A den. |\n\n| Fruit | Use |\n|-|-|\n| plum | A plum. |"
    assert words(tables, "1") == ["den|lounge", "plum"]
    assert words("Here you go\n| Fruit |\n|---|\n| plum |\n| pear |") == ["plum", "pear"]
