"""Tables, boilerplate and archives that could be misread without a word of warning."""

import bz2
import gzip
import io
import json

import openpyxl
import polars as pl
import pytest

from tests.corpus.test_saved_files import tarred
from wordpin.corpus.readers import json_records
from wordpin.corpus.readers.archives import zstd
from wordpin.pipeline.params import load_params

TEXTS = ['"Late" is what the ferry was.', "We ate plums, pears and figs.", "Nobody had a map."]
BOOK = """The Project Gutenberg eBook of Low Tide

You may copy it under the terms at its end.

*** START OF THE PROJECT GUTENBERG EBOOK LOW TIDE ***

The boats lay in the mud.

We walked out to them.

*** END OF THE PROJECT GUTENBERG EBOOK LOW TIDE ***

Gifts to the foundation are welcome.
"""


@pytest.fixture
def preview(wordpin, tmp_path):
    def preview(name, content, *flags):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return wordpin("preview", tmp_path / name, "-n", "0", "--json", *flags)

    return preview


def texts(result):
    assert result.status == 0, result.err
    return [row["text"] for row in result.rows]


def table(delimiter):
    def cell(text):
        return text if delimiter in "\t|" else '"{}"'.format(text.replace('"', '""'))

    return "".join(f"{number % 2}{delimiter}{cell(text)}\n" for number, text in enumerate(TEXTS * 2))


@pytest.mark.parametrize("delimiter", "\t|;,")
def test_a_table_named_txt_is_refused_until_a_column_is_picked(preview, delimiter):
    refused = preview("a.txt", table(delimiter))
    assert refused.status == 2 and "columns 1 '0', 2 " in refused.err and "--text-column" in refused.err
    if delimiter != "|":  # there, a quote that opens a cell is CSV's own
        assert texts(preview("a.txt", table(delimiter), "--no-header", "--text-column", "2")) == TEXTS
    assert preview("a.txt", table(delimiter), "--document", "line").status == 0


@pytest.mark.parametrize(
    "line",
    [
        "{0}.\tIt rained on day {0}.",
        "It cost 1,200 on day {}.",
        "\tIt rained on day {}.",
        " \tIt rained on day {}.",
        "\u00a0\tIt rained on day {}.\t",
        "On day {}, it rained.",
        "It rained on day {}; we left.",
    ],
)
def test_regular_prose_is_no_table(preview, line):
    assert len(texts(preview("a.txt", "\n".join(map(line.format, range(30)))))) == 30


@pytest.mark.parametrize(
    "content",
    [
        "We left.\tOn part.\nWe ate.\tOn mange.\tAnn\n",
        "0,We waited, and waited.\n1,It was fine.\n" * 3,
        "__label__1 We left.",
    ],
)
def test_ragged_tables_are_refused_too(preview, content):
    assert "--document line" in preview("a.txt", content).err


def test_a_header_that_names_the_text_is_enough(preview):
    assert texts(preview("a.txt", "label\ttext\n" + table("\t"))) == TEXTS
    assert texts(preview("a.csv", '1,"We ate,&nbsp;"\n2,Nobody had a map.\n', *BY_NUMBER))[1:] == TEXTS[2:]


def test_json_named_txt_is_refused(preview):
    assert "--format jsonl" in preview("a.txt", '{"text": "Nobody had a map."}\n').err


def test_a_first_row_that_may_be_data_is_named_and_a_wrong_number_shows_the_columns(preview):
    result = preview("a.csv", table(","), "--text-column", "2")
    assert texts(result) == [*TEXTS[1:], TEXTS[0]] and "--no-header" in result.err
    assert "by its number: 1 '0', 2 " in preview("a.csv", table(","), "--no-header", "--text-column", "3").err


def workbook():
    book = openpyxl.Workbook()
    for text in TEXTS:
        book.active.append([1, text])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet():
    pl.DataFrame([{"Post": {"body": text, "stars": 1}} for text in TEXTS]).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


NESTED = [{"post": {"Body": text, "stars": 1}} for text in TEXTS]
BY_PATH = ["--text-column", "post.body", "--label-column", "post.stars"]
BY_NUMBER = ["--no-header", "--text-column", "2", "--label-column", "1"]
FORMS = {
    "lines.jsonl": ("\n".join(map(json.dumps, [*NESTED, {"post": None}])), BY_PATH),
    "array.json": (json.dumps(NESTED), BY_PATH),
    "indented.json": ("\ufeff\n" + json.dumps(NESTED, indent=2), BY_PATH),
    "objects.json": ("\n".join(json.dumps(each, indent=1) for each in NESTED), BY_PATH),
    "wrapped.json": (json.dumps({"post": [each["post"] for each in NESTED]}, indent=1), BY_PATH),
    "rows.json": (json.dumps([[1, text] for text in TEXTS]), BY_NUMBER),
    "a.parquet": (parquet(), BY_PATH),
    "a.xlsx": (workbook(), BY_NUMBER),
}


@pytest.mark.parametrize("name", FORMS)
def test_columns_by_path_and_by_number(preview, name):
    result = preview(name, FORMS[name][0], *FORMS[name][1])
    assert texts(result) == TEXTS
    assert [list(row["labels"].values()) for row in result.rows] == [["1"]] * 3


def test_a_missing_key_shows_the_paths_and_a_cut_array_is_refused(preview):
    assert "Found: 'post.Body', 'post.stars'" in preview("a.json", json.dumps(NESTED)).err
    assert "cut off, or is not JSON, after record 2" in preview("a.json", json.dumps(NESTED)[:-9], *BY_PATH).err


def test_the_limit_is_on_an_arrays_record_and_not_on_its_line(preview, monkeypatch):
    monkeypatch.setattr("wordpin.corpus.readers.archives.MAX_RECORD_CHARACTERS", 300)
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 300)
    monkeypatch.setattr(json_records, "PIECE", 50)
    assert len(texts(preview("a.json", json.dumps([{"text": f"It is day {n} now."} for n in range(99)])))) == 99
    assert "longer than the limit" in preview("a.json", json.dumps([{"text": "a " * 300}])).err


def test_labels_from_folders(wordpin, preview, tmp_path):
    files = {
        f"set/{mood}/{n}.txt": f"Stay number {n} was {word}."
        for mood, word in {"pos": "fine", "neg": "grim"}.items()
        for n in range(60)
    }
    result = preview("a.tar", tarred(files), "--label-from-folder", "mood")
    assert {(row["tokens"][-2], row["labels"]["mood"]) for row in result.rows} == {("fine", "pos"), ("grim", "neg")}
    flags = ["--label-from-folder", "mood", "--writer", "gru"]
    made = wordpin("init", tmp_path / "new", "--corpus", tmp_path / "a.tar", *flags)
    assert "survive vocabulary.min_count" in made.err and "git commit" in made.err
    assert load_params(tmp_path / "new/params.yaml").corpora["a"].read.labels["mood"].from_folder
    assert "is in no folder" in preview("a.txt", TEXTS[2], "--label-from-folder", "mood").err


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.txt", BOOK, []),
        ("a.txt", BOOK * 2, ["--document", "paragraph"]),
        ("a.txt", BOOK, ["--document", "file"]),
        ("a.jsonl", json.dumps({"text": BOOK}), []),
    ],
    ids=["lines", "two books", "file", "cell"],
)
def test_a_header_and_a_licence_are_not_the_book(preview, name, content, flags):
    result = preview(name, content, *flags)
    assert texts(result) == ["The boats lay in the mud.", "We walked out to them."]
    assert "boilerplate (" in result.err


def in_streams(compress):
    whole = tarred({f"{number}.txt": text for number, text in enumerate(TEXTS)})
    return b"".join(compress(whole[start : start + 700]) for start in range(0, len(whole), 700))


def long_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    return packer.compress("\n".join(TEXTS).encode()) + packer.flush()


PACKED = {
    "a.tgz": in_streams(gzip.compress),
    "a.tbz2": in_streams(bz2.compress),
    "a.tar": in_streams(gzip.compress),
    "joined.tgz": b"".join(tarred({f"{number}.txt": text}, "w:gz") for number, text in enumerate(TEXTS)),
    "long.txt.zst": long_window(),
}


@pytest.mark.parametrize("name", PACKED)
def test_archives_of_several_streams_and_long_windows(preview, name):
    assert texts(preview(name, PACKED[name])) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        (
            "a.txt",
            "It rained <i>all</i> day and\nall night. We stayed in\nand read. “So did I.”\nThen we slept.",
            [1, 2, 3, 4],
        ),
        ("a.csv", 'note,text\n"a\nb","It rained hard.\\nWe stayed in.\n\nThen we slept."', [3, 3, 5]),
        ("a.jsonl", "\n" + json.dumps({"text": "It rained hard.\nWe stayed in."}), [2, 2]),
        ("a.txt", BOOK, [7, 9]),
    ],
    ids=["prose", "cell", "json", "book"],
)
def test_a_sentence_knows_its_own_line(preview, name, content, lines):
    assert [row["own_line"] for row in preview(name, content, "--document", "file").rows] == lines
