"""Holds the sample files that the tests of several readers use, and the functions that build them."""

import io
import tarfile
import zipfile

import openpyxl
import pyarrow as pa

from tests.helpers import table_of
from wordpin.corpus.settings import LabelSettings

STARS = {"mood": LabelSettings(column="stars", values={"bad": [1, 2], "good": [4, 5]}, unlabelled=[3])}
CSV = 'text,stars\n"Good, really.",5\nNA,1\n"Two\nlines.",3\n'
TEXTS = ['"Late" is what the ferry was.', "We ate plums, pears and figs.", "Nobody had a map."]
BOOK = """The Project Gutenberg eBook of Low Tide

You may copy it under the terms at its end.

*** START OF THE PROJECT GUTENBERG EBOOK LOW TIDE ***

The boats lay in the mud.

We walked out to them.

*** END OF THE PROJECT GUTENBERG EBOOK LOW TIDE ***

Gifts to the foundation are welcome.
"""
NESTED = [{"post": {"Body": text, "stars": 1}} for text in TEXTS]
BY_PATH = ["--text-column", "post.body", "--label-column", "post.stars"]
BY_NUMBER = ["--no-header", "--text-column", "2", "--label-column", "1"]
RAW_STARS = {"stars": LabelSettings(column="stars")}
UNICODE_CSV = 'text,stars\n"Café food, I didn\'t mind it.",5\nNA is null here.,1\nОчень хороший фильм!,2\n'


def texts(result):
    assert result.status == 0, result.err
    return [row["text"] for row in result.rows]


def delimited(delimiter):
    def cell(text):
        return text if delimiter in "\t|" else '"{}"'.format(text.replace('"', '""'))

    return "".join(f"{number % 2}{delimiter}{cell(text)}\n" for number, text in enumerate(TEXTS * 2))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as tar:
        for name, content in files.items():
            item = tarfile.TarInfo(name)
            item.size = len(content.encode())
            tar.addfile(item, io.BytesIO(content.encode()))
    return buffer.getvalue()


def untidy_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    first, second = book.create_sheet("2019"), book.create_sheet("2020")
    for row in (["Reviews"], [], [None, " TEXT", "Stars "], [None, "Café food,_x000D_\nI didn’t mind it.", 5.0], []):
        first.append(row)
    for row in (["stars", "text"], ["1", "NA is null here."], [2, "Очень хороший фильм!"], [3, 42]):
        second.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zstd_packed(content):
    return pa.compress(content, "zstd", asbytes=True)


def sentences(text):
    return table_of(text)["text"].to_list()
