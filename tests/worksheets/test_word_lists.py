import argparse
import io

import openpyxl
import pytest

from tests.worksheets.samples import LEVELS, WORDS, listing, readings, words
from wordpin.cli.word_lists import add_list_flags, listed
from wordpin.errors import UserError


def workbook(*rows, **other_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for title, own in other_sheets.items():
        sheet = book.create_sheet(title)
        for row in own:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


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
        "1. **plum**\n2. *ice cream*\n3. `colour/color`",
        "- [ ] plum\n- [x] __ice cream__\n* [ ] colour/color",
        "plum&nbsp;\nice&#32;cream\ncolour&#x2F;color",
        "\x1b[1;32m1. plum\x1b[0m\n2. <b>ice cream</b>\n3. colour/color",
        "#1 plum\n#2 ice cream\n#3 colour/color",
        "① plum\n🍦 ice cream\n✔️ colour/color",
        "plum，ice cream，colour/color",
        "1. 🍑 plum\n- ✅ ice cream\n• 🎨 colour/color",
    ],
    ids=range(16),
)
def test_a_list_as_people_type_it(content):
    assert words(content) == WORDS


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


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a. plum\nB) pear\nii. fig\n-date\n➢ lime(n.)", ["plum", "pear", "fig", "date", "lime"]),
        ("Week 3\nName: ______\nplum; pear\n1. fig 2. date 3. lime", ["plum", "pear", "fig", "date", "lime"]),
        ("happy ≠ sad\nRoe vs. Wade", ["happy", "sad", "Roe vs. Wade"]),
        ("#1\n#2\n-|-\nplum", ["#1", "#2", "-|-", "plum"]),
        ("term\nturn on/off\nweb site/website", ["term", "turn on|turn off", "web site|website"]),
    ],
)
def test_markers_titles_and_slashes(content, expected):
    assert words(content) == expected


def test_every_sheet_counts_with_its_own_header_and_columns():
    assert words(workbook(["Words"], ["plum"], Empty=[], Unused=[["Word"]], More=[["beer"], ["wine"]])) == [
        "plum",
        "beer",
        "wine",
    ]
    first, second = [["word", "CEFR"], ["plum", "A1"]], [["My list"], ["CEFR", "Word"], ["A2", "fig"], ["B1", "dread"]]
    assert words(workbook(*first, More=second), "word", "CEFR=A1,A2") == ["plum", "fig"]
    assert words(workbook(["beer"], More=second, Last=[["word"], ["gin"]]), "word") == ["beer", "fig", "dread", "gin"]
    assert words(workbook(["plum", "prune"], More=[["fig", "figue"]]), "1") == ["plum", "fig"]


@pytest.mark.parametrize(
    ("second", "arguments", "message"),
    [
        ([["term", "why"], ["gin", "drink"]], ["word"], "sheet 'More': there is no column 'word'"),
        ([["CEFR", "word"], ["A1", "fig"]], ["1"], "sheet 'More' has the columns 1 'CEFR', 2 'word', and the sheet"),
        ([["French", "English"], ["figue", "fig"]], ["1"], "Pick columns by their names"),
        ([["fig"]], ["word", "CEFR=A1"], "sheet 'More' has one column, so --allow-where cannot"),
        ([["word", "CEFR"], ["fig", "A2"]], ["word", "CEFR=B1"], "no row has 'b1' for CEFR. It has: a1, a2"),
        ([["fig"]], [], "sheet 'Sheet' is a table"),
    ],
)
def test_sheets_that_disagree_are_refused_by_name(second, arguments, message):
    with pytest.raises(UserError, match=message):
        words(workbook(["word", "CEFR"], ["plum", "A1"], More=second), *arguments)


@pytest.mark.parametrize(
    ("name", "flag"), [("ban", "--ban-file"), ("safe", "--safe-list"), ("allow", "--allow"), ("requests", "--requests")]
)
def test_each_flag_reads_every_sheet_and_names_it(name, flag, tmp_path, capsys):
    (path := tmp_path / "list.xlsx").write_bytes(workbook(["plum"], More=[["Words"], ["beer"]]))
    add_list_flags(parser := argparse.ArgumentParser())
    parser.add_argument("--allow", action="append")
    entries = listed(parser.parse_args([flag, str(path)]), name)
    assert [(each.text, each.place) for each in entries] == [
        ("plum", "sheet 'Sheet', line 1"),
        ("beer", "sheet 'More', line 2"),
    ]
    assert "sheet 'More', line 1: 'Words' is left out." in " ".join(capsys.readouterr().err.split())


def test_an_example_under_its_entry_is_left_out():
    found = listing("to lend (v)\n• She lent me her bike.\nplum\nHow do you do?", for_pins=True)
    assert [entry.text for entry in found.entries] == ["lend", "plum", "How do you do?"]
    assert found.left_out == [(2, "• She lent me her bike.")]


@pytest.mark.parametrize("content", ["", workbook()], ids=["text", "workbook"])
def test_an_empty_file_has_no_entries(content):
    assert listing(content) == ([], [])


def test_capitals_are_dropped_only_where_they_mean_nothing():
    assert readings("Borrow\nAlthough\nMonday\nNew York\nTV") == ["borrow", "although", "Monday", "New York", "TV"]
    assert readings("Fridge\nSeven\nWake\nDon't worry\nPut Sth off") == [
        "fridge",
        "seven",
        "wake",
        "don't worry",
        "put … off",
    ]
    assert readings("IT\nEU\nWHO\nNHS") == ["IT", "EU", "WHO", "NHS"]
    assert readings("Turkey\nFrance\nJapan") == ["Turkey", "France", "Japan"]
    assert readings("Turkey\nHam\nChicken") == readings("TURKEY\nHAM\nCHICKEN") == ["turkey", "ham", "chicken"]
    assert readings("plum\npear\nMark") == ["plum", "pear", "Mark"]
    assert readings("Ice Cream\nGive Up") == readings("ICE CREAM\nGIVE UP") == ["ice cream", "give up"]
    assert readings("Mother's Day\nNew Year's Eve") == ["Mother's Day", "New Year's Eve"]


@pytest.mark.parametrize(
    ("content", "column", "expected", "left_out"),
    [
        ("plum\nfig\npear - poire", "1", ["plum", "fig", "pear"], []),
        ("finish, terminer\npassword, mot de passe", "1", ["finish", "password"], []),
        ("Anglais;Français\nplum;prune", "1", ["plum"], [(1, "Anglais, Français")]),
        ("Week 3\ncat (n), dog (n)", None, ["cat", "dog"], [(1, "Week 3")]),
        ("```\nplum\n-----\nfig\n***", None, ["plum", "fig"], [(1, "```"), (3, "-----"), (5, "***")]),
        ("big - grand, gros\nweary: las; fatigué", "1", ["big", "weary"], []),
        ("apple 苹果\npear–poire\nfig -> figue", "1", ["apple", "pear", "fig"], []),
        ("ladder [ˈlædə] n.梯子\nlend vt. 借给；提供\nplum (n) слива", "1", ["ladder", "lend", "plum"], []),
        ("healthy /ˈhel.θi/", None, ["healthy"], []),
        ("apple，苹果\npear，梨", "1", ["apple", "pear"], []),
        ('"He said &quot;hi, you&quot; and left",hi\n"a pear",pear', "2", ["hi", "pear"], []),
        ("apple,a fruit, often red\npear,a fruit", "1", ["apple", "pear"], []),
        ("#deck column:1\nEnglish\tkettle\tKessel\nEnglish\ttowel\tTuch", "2", ["kettle", "towel"], []),
        ("act v. A2, n. B1\nanswer n., v. A1\ngo (went, gone)", None, ["act", "answer", "go|went|gone"], []),
        ("Emma\n- Your Highlight on page 2\n\nweary,\n==========", None, ["weary"], []),
        ("apple\ngo - went - gone\npear", None, ["apple", "go|went|gone", "pear"], []),
        ("go - went - gone\ncan - could", None, ["go|went|gone"], [(2, "can, could:")]),
        ("10 o'clock\n24 hours", None, ["o'clock", "hours"], [(1, "10"), (2, "24")]),
        ("English\nFrench\nGerman", None, ["English", "French", "German"], []),
        ("retour,back\nchat,cat", "2", ["back", "cat"], []),
        ("Front,Back\nchat,cat", "2", ["cat"], [(1, "Front, Back")]),
        ("plum, pear;fig\nlime\tdate", None, ["plum", "pear", "fig", "lime", "date"], []),
        ("go - went - gone\nsee - saw - seen", "2", ["went", "saw"], []),
        ("headword, pos, CEFR, freq\nplum, noun, A1, 2.5", "headword", ["plum"], [(1, "headword, pos, CEFR, freq")]),
        ("#separator:tab\n#html:true\n<b>kettle</b>\tKessel\ntowel&nbsp;\tTuch", "1", ["kettle", "towel"], []),
    ],
)
def test_no_line_vanishes_unsaid(content, column, expected, left_out):
    found = listing(content, column)
    assert ([entry.text for entry in found.entries], found.left_out) == (expected, left_out)


def test_a_translation_is_a_hint_and_a_level_is_not():
    assert [entry.hint for entry in listing("plum,A1,prune\nfig,A2,figue", "1").entries] == ["prune", "figue"]
    assert {entry.hint for entry in listing(LEVELS, "headword").entries} == {""}
