import argparse
import io
import zipfile

import openpyxl
import pytest

from wordpin.cli.word_lists import add_list_flags, listed
from wordpin.errors import UserError
from wordpin.worksheets.word_lists import Choice, WordList

WORDS = ["plum", "ice cream", "colour|color"]
LEVELS = "headword,pos,CEFR\nplum,noun,A1\ndread,verb,B2\nice cream,noun,a2\ncolour/color,noun,A2\n"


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


def listing(content, column=None, *where, for_pins=False):
    found = WordList.of("list", content.encode() if isinstance(content, str) else content, bool(column))
    return found.listing(Choice("--allow", column, where), for_pins)


def words(*arguments):
    return [entry.text for entry in listing(*arguments).entries]


def readings(*arguments):
    return [str(entry.reading) for entry in listing(*arguments, for_pins=True).entries]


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


@pytest.mark.parametrize("between", ["\t", ";", ",", ", ", " - ", " = ", ": ", " • "])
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


def test_an_entry_to_ban_or_allow_keeps_the_words_that_a_pin_reads_as_notation():
    lines = ["tell someone off", "say something nice", "to die", "one's", "do one's best"]
    assert words("\n".join([*lines, "put sth off"])) == [*lines, "put off"]


def test_a_cell_may_hold_a_line_break_and_rows_of_many_words_are_a_list():
    assert words(LEVELS.replace("verb", '"verb,\nand noun"'), "headword") == ["plum", "dread", *WORDS[1:]]
    assert words("a, an, the, is\nwas, be, to, of") == ["a", "an", "the", "is", "was", "be", "to", "of"]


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


def test_one_translation_is_enough_to_refuse():
    with pytest.raises(UserError, match="is a table"):
        words("plum\npear - poire\nfig\nlime")


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("put sth off", "put … off"),
        ("rely on sb/sth", "rely on …"),
        ("take something seriously", "take … seriously"),
        ("look forward to doing sth", "look forward to …"),
        ("neither ... nor", "neither … nor"),
        ("not only… but also…", "not only … but also …"),
        ("...ago", "… ago"),
        ("something else", "something else"),
        ("do one’s best", " / ".join(f"do {own} best" for own in ["my", "your", "his", "her", "our", "their"])),
        ("take a/the bus home", "take a bus home / take the bus home"),
        ("bank card/credit card", "bank card / credit card"),
        ("give up/quit", "give up / quit"),
        ("colo(u)r", "color / colour"),
        ("agree (with sb)", "agree"),
        ("(to) borrow", "borrow"),
        ("To borrow", "borrow (verb)"),
        ("to put sth off", "put … off (verb)"),
        ("to be honest", "to be honest"),
        ("to school", "to school"),
        ("book v. A2", "book (verb)"),
        ("book n., v.", "book"),
        ("vitamin B1", "vitamin B1"),
        ("go - went - gone", "go / went / gone (verb)"),
        ("go (went, gone)", "go / went / gone (verb)"),
        ("“shabby,", "shabby"),
        ("weary.", "weary"),
        ("Are you well?", "are you well?"),
        ("in april", "in April"),
        ("to london", "to London"),
        ("turkey", "turkey"),
        ("I", "I"),
        ("()", "()"),
        ("act v. A2, n. B1", "act"),
        ("apple /ˈæp.əl/ noun [C]", "apple (noun)"),
        ("look up phr v", "look up (verb)"),
        ("phrasal verb", "phrasal verb"),
        ("lie²", "lie"),
        ("yes, please.", "yes, please."),
        ("aeroplane (n) (Am Eng: airplane)", "aeroplane (noun)"),
        ("lift (UK)/elevator (US)", "lift / elevator"),
        ("make a mistake/an error", "make a mistake / make an error"),
        ("go by bus/on foot", "go by bus / go on foot"),
        ("car park/parking lot", "car park / parking lot"),
        ("be good at sth/doing sth", "be good at …"),
        ("look after somebody", "look after …"),
        ("pick s/o up", "pick … up"),
        ("enjoy + -ing", "enjoy …"),
        ("I think (that)…", "I think …"),
        ("go went gone", "go / went / gone (verb)"),
        ("lie, lay, lain", "lie / lay / lain (verb)"),
        ("weary,”", "weary"),
        ("‘weary’", "weary"),
        ("hand in sth/hand sth in", "hand in …"),
        ("put sth on/put on sth", "put … on"),
        ("take care of sb/look after sb", "take care of …"),
        ("ask sb for/about sth", "ask … for / about …"),
        ("no one's fault", "no one's fault"),
        ("someone's", "someone's"),
        ("towel[sound:x.mp3]", "towel"),
        ("make a mistake/error", "make a mistake / make an error"),
        ("plan a/b is", "plan a is / plan b is"),
        ("depend on + noun", "depend on …"),
        ("used to + verb", "used to …"),
        ("want + to-infinitive", "want to …"),
        ("want + to + infinitive", "want to …"),
        ("help s/o with s/t", "help … with …"),
        ("enjoy + verb-ing", "enjoy …"),
        ("ba·na·na", "banana"),
        ("in•ter•est•ing", "interesting"),
        ("col·legi", "col·legi"),
        ("phoˈtography", "photography"),
        ("cherry** (n.)", "cherry (noun)"),
        ("plum 🟣", "plum"),
    ],
)
def test_a_dictionarys_notation(line, reading):
    assert readings(line) == [reading]


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("mobile phone/cellphone", "mobile phone / cellphone"),
        ("rubbish bin/trash can", "rubbish bin / trash can"),
        ("turn on/off", "turn on / turn off"),
        ("take/have a shower", "take a shower / have a shower"),
        ("next to/beside", "next to / beside"),
        ("in front of/behind", "in front of / behind"),
        ("slow down/speed up", "slow down / speed up"),
        ("make a decision/decide", "make a decision / decide"),
        ("have a rest/a break", "have a rest / have a break"),
        ("by bus/on foot", "by bus / on foot"),
        ("to give up/to quit", "give up / quit (verb)"),
        ("colo(u)r film", "color film / colour film"),
        ("a/an apple", "an apple"),
        ("check-in desk/check-in", "check-in desk / check-in"),
        ("driver's license/driving licence", "driver's license / driving licence"),
        ("hip hop/hip-hop/hiphop", "hip hop / hip-hop / hiphop"),
        ("onto/on to", "onto / on to"),
        ("living room|lounge", "living room / lounge"),
    ],
)
def test_a_slash_whose_meaning_is_clear(line, reading):
    assert readings(line) == [reading]


@pytest.mark.parametrize(
    ("line", "whole", "shared"),
    [
        ("living room/lounge", "living room|lounge", "living room|living lounge"),
        ("lounge/living room", "lounge|living room", "lounge room|living room"),
        ("petrol station/garage", "petrol station|garage", "petrol station|petrol garage"),
        ("birthday party/cake", "birthday party|cake", "birthday party|birthday cake"),
        ("a big/small house", "a big|small house", "a big house|a small house"),
    ],
)
def test_a_slash_with_two_readings_is_not_pinned_and_both_are_banned(line, whole, shared):
    found = WordList.of("list", f"plum\n{line}\npear".encode())
    plum, unclear, pear = found.listings(Choice("--requests"), for_pins=True)[""].entries
    assert [plum.request["words"], pear.request["words"]] == [["plum"], ["pear"]]
    with pytest.raises(UserError) as refusal:
        _ = unclear.request
    assert f"write {whole!r}" in str(refusal.value) and f"write {shared!r}" in str(refusal.value)
    assert [entry.request["words"] for entry in listing(f"{whole}\n{shared}", for_pins=True).entries] == [
        [whole],
        [shared],
    ]
    assert found.listing(Choice("--requests"), for_pins=True) == ([plum, pear], [(2, f"{line} ({refusal.value})")])
    assert set(words(line)[0].split("|")) == {*whole.split("|"), *shared.split("|")}


@pytest.mark.parametrize("line", ["put sth off/postpone", "postpone/put sth off", "make up one's mind/decide"])
def test_notation_beside_a_slash_makes_up_no_phrase(line):
    entries, [(_, reason)] = listing(line, for_pins=True)
    assert not entries and "two ways" in reason


def test_a_ban_takes_every_phrase_around_gaps():
    lines = "take care of sb/look after sb\nask sb for/about sth\nput sth off/postpone"
    assert words(lines) == ["take care of|look after", "ask for|ask about", "put off|postpone"]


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


def test_words_with_only_spaces_between_them_are_not_pinned_as_a_phrase():
    line = "ladder basket kitchen window pencil"
    entries, [(_, reason)] = listing(line, for_pins=True)
    assert not entries and "Put commas between words" in reason
    assert words(line) == [line.replace(" ", "|")]
    assert readings("many hands make light work") == ["many hands make light work"]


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


def test_ankis_names_are_those_of_the_former_reading():
    entries = listing("Borrow (v)\nturn on/off\nput sth off\ntoward(s)", for_pins=True).entries
    assert [entry.name for entry in entries] == ["Borrow", "turn on/turn off", "put sth off", "toward"]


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
