import io

import openpyxl
import pytest

from wordpin.corpus.word_lists import Choice, WordList
from wordpin.errors import UserError

WORDS = ["plum", "ice cream", "colour|color"]
LEVELS = "headword,pos,CEFR\nplum,noun,A1\ndread,verb,B2\nice cream,noun,a2\ncolour/color,noun,A2\n"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def words(content, column=None, *where):
    found = WordList.of("list", content.encode() if isinstance(content, str) else content)
    return [entry.text for entry in found.entries(Choice("--allow", column, where))]


@pytest.mark.parametrize(
    "content",
    [
        "1. plum\n2) ice cream\n3.colour/color",
        "1 plum\n2 ice cream\n3 colour / color",
        "1\tplum\n2\tice cream\n3\tcolour/color",
        "\ufeffVocabulary\r\n• plum\r\n- ice cream\r\n\r\n* colour/color",
        "# Week 3\nFood:\nplum (n.)\nice cream n. A2\ncolour/color /ˈkʌlə/",
        'Word,,\nplum,,\n"ice cream",,\n,,\ncolour/color,,',
        "plum, ice cream, colour/color",
        workbook([None, "Words"], [1, "plum"], [2, "ice cream"], [3, "colour/color"]),
    ],
    ids=range(8),
)
def test_a_list_as_people_type_it(content):
    assert words(content) == WORDS


@pytest.mark.parametrize("between", ["\t", ";", ",", ", ", " - ", " = ", ": "])
def test_translations_are_never_taken_for_words(between):
    pairs = zip(["plum", "ice cream", "colour/color"], ["prune", "glace", "couleur"], strict=True)
    content = "\n".join(f"{number}. {between.join(pair)}" for number, pair in enumerate(pairs, start=1))
    with pytest.raises(UserError, match=r"plum', 2 'prune'. Pick one with --allow-column"):
        words(content)
    assert words(content, "1") == WORDS


@pytest.mark.parametrize(
    "content",
    [LEVELS, "My list\n" + LEVELS.replace(",", ";"), workbook(*(row.split(",") for row in LEVELS.split("\n")))],
    ids=range(3),
)
def test_a_column_and_its_levels(content):
    assert words(content, "Headword", "cefr=A1, A2") == words(content, "1", "3=A1,A2") == WORDS
    assert words(content, "headword", "CEFR=A1,B2", "pos=verb") == ["dread"]
    with pytest.raises(UserError, match=r"no row has 'c1' for CEFR\. It has: a1, a2, b2"):
        words(content, "headword", "CEFR=A1,C1")


def test_what_the_first_release_read_means_the_same():
    lines = ["music@3", "run|runs", "2 days", "1/2", "well, maybe not", "word", '{"words": "a/b (c)"}']
    assert words("\n".join(lines)) == lines
    assert words("\n".join(lines[:-1])) == lines[:-1]


def test_a_cell_may_hold_a_line_break_and_rows_of_many_words_are_a_list():
    assert words(LEVELS.replace("verb", '"verb,\nand noun"'), "headword") == ["plum", "dread", *WORDS[1:]]
    assert words("a, an, the, is\nwas, be, to, of") == ["a", "an", "the", "is", "was", "be", "to", "of"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a. plum\nB) pear\nii. fig\n-date\n➢ lime(n.)", ["plum", "pear", "fig", "date", "lime"]),
        ("Week 3\nName: ______\nplum; pear\n1. fig 2. date 3. lime", ["plum", "pear", "fig", "date", "lime"]),
        ("term\nturn on/off\nweb site/website", ["term", "turn on|turn off", "web site|website"]),
    ],
)
def test_markers_titles_and_slashes(content, expected):
    assert words(content) == expected


def test_one_translation_is_enough_to_refuse():
    with pytest.raises(UserError, match="is a table"):
        words("plum\npear - poire\nfig\nlime")
