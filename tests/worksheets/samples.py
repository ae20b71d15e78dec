"""Builds word lists and sentences for the tests, and reads the lists back."""

from wordpin.worksheets.word_lists import ColumnChoice, WordList

WORDS = ["plum", "ice cream", "colour|color"]
LEVELS = "headword,pos,CEFR\nplum,noun,A1\ndread,verb,B2\nice cream,noun,a2\ncolour/color,noun,A2\n"


def listing(content, column=None, *where, for_pins=False):
    found = WordList.of("list", content.encode() if isinstance(content, str) else content, bool(column))
    return found.listing(ColumnChoice("--allow", column, where), for_pins)


def words(*arguments):
    return [entry.text for entry in listing(*arguments).entries]


def readings(*arguments):
    return [str(entry.reading) for entry in listing(*arguments, for_pins=True).entries]


def row(text, written, word=None, **more):
    pin = {"word": word or written, "start": (start := text.index(written)), "end": start + len(written)}
    return {"text": text, "pins": [pin], "real": "source" in more, **more}
