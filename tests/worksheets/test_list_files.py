import io
import zipfile

import pytest

from tests.worksheets.samples import LEVELS, WORDS, words
from wordpin.errors import UserError


@pytest.mark.parametrize("between", ["\t", ";", ",", ", ", " - ", " = ", ": ", " • "])
def test_translations_are_never_taken_for_words(between):
    pairs = zip(["plum", "ice cream", "colour/color"], ["prune", "glace", "couleur"], strict=True)
    content = "\n".join(f"{number}. {between.join(pair)}" for number, pair in enumerate(pairs, start=1))
    with pytest.raises(UserError, match=r"plum', 2 'prune'. Pick one with --allow-column"):
        words(content)
    assert words(content, "1") == WORDS


def test_a_cell_may_hold_a_line_break_and_rows_of_many_words_are_a_list():
    assert words(LEVELS.replace("verb", '"verb,\nand noun"'), "headword") == ["plum", "dread", *WORDS[1:]]
    assert words("a, an, the, is\nwas, be, to, of") == ["a", "an", "the", "is", "was", "be", "to", "of"]


def test_one_translation_is_enough_to_refuse():
    with pytest.raises(UserError, match="is a table"):
        words("plum\npear - poire\nfig\nlime")


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        file.writestr(name, "")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("plum\npear", "2", "has one column"),
        ("headword,pos,CEFR,Core\na,determiner,A1,\nan,determiner,A1,", None, "columns 1 'headword'"),
        ("plum\ncafé".encode("cp1252"), None, "CSV UTF-8"),
        ("plum".encode("utf-16"), None, "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", None, "older Excel.*xlsx"),
        (zipped("word/document.xml"), None, "Word document.*Plain Text"),
        (b"\xff\n" * 1_000_001, None, "more than 500,000 rows"),  # before it is decoded
    ],
    ids=range(7),
)
def test_a_refusal_names_the_cause(content, column, message):
    with pytest.raises(UserError, match=message):
        words(content, column)
