import bz2
import gzip
import io
import lzma
import tarfile

import polars as pl
import pytest

from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import LabelSettings, ReadSettings
from wordpin.errors import UserError

STARS = {"mood": LabelSettings(column="stars", values={"bad": [1, 2], "good": [4, 5]}, unlabelled=[3])}
CSV = 'text,stars\n"Good, really.",5\nNA,1\n"Two\nlines.",3\n'
EXPECTED = [("Good, really.", ("good",)), ("NA", ("bad",)), ("Two\nlines.", (None,))]


@pytest.fixture
def read(tmp_path):
    def read(name, content, pattern="*", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents(tmp_path / name, pattern, ReadSettings(**settings)))

    return read


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame({"text": [text for text, _ in EXPECTED], "stars": [5.0, 1.0, None]}).write_parquet(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", 'My reviews;\n\n Text ;STARS\nGood, really.; 5,0\n;\nNA;1\n"Two\nlines.";\n'),
        ("a.tsv", 'stars\ttext\n5\tGood, really.\n1\tNA\n3\t"Two\nlines."'),
        ("A.CSV.GZ", gzip.compress(CSV.encode())),
        ("a.csv.bz2", bz2.compress(CSV.encode())),
        ("a.csv.xz", lzma.compress(CSV.encode())),
        (
            "a.jsonl",
            '{"text": "Good, really.", "stars": 5.0}\n\n{"Text": "NA", "stars": "1"}\n{"text": "Two\\nlines."}',
        ),
        ("a.parquet", parquet()),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_form_of_a_table_reads_the_same(read, name, content):
    assert [(document.text, document.labels) for document in read(name, content, labels=STARS)] == EXPECTED


def test_a_document_knows_its_file_and_first_line(read):
    documents = read("a.csv", CSV + "\nLast.,4\n", labels=STARS)
    assert [(document.file, document.line) for document in documents] == [("a.csv", n) for n in (2, 3, 4, 7)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "review,stars\nFine.,5\n", "no column 'text'. Found: 'review', 'stars'"),
        ("a.csv", "text,Text,stars\na,b,5\n", "more than one column named 'text'"),
        ("a.csv", CSV + '"Cut o', "line 6: the record is cut off"),
        ("a.csv", CSV + "Cut o", "line 6: 1 cells under a header of 2"),
        ("a.csv", CSV + "Bad, really.,1\n", "line 6: 3 cells"),
        ("a.csv", CSV + "Hm.,6\n", "line 6: '6' is not a value of mood"),
        ("a.csv", "text,stars\nCafé.,5\n".encode("cp1252"), "a.csv is not utf-8 text.*read.encoding"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "a.csv.gz cannot be read"),
        ("a.jsonl", '{"text": "Fine.", "stars": 5}\n{"text": "Cu', "line 2: the record is cut off"),
        ("a.jsonl", '{"text": "Fine.", "rating": 5}', "no column 'stars'"),
        ("a.jsonl", '{"text": ["Fine."], "stars": 5}', "line 1: text is not text"),
        ("a.parquet", "text", "not a readable Parquet file"),
        ("a.zip", "text", "a.zip cannot be read"),
        ("a.txt", "Fine.", "plain text, so it has no column 'stars'"),
        ("a.doc", "Fine.", "Set read.format"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_bad_input_is_named(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content, labels=STARS)


def test_the_encoding_setting(read):
    assert read("a.txt", "Café.".encode("utf-16"), encoding="utf-16")[0].text == "Café."


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("paragraph", [(1, "a\nb\n"), (4, "c")]),
        ("line", [(1, "a\n"), (2, "b\n"), (4, "c")]),
        ("file", [(1, "a\nb\n \nc")]),
    ],
)
def test_what_a_document_is_in_plain_text(read, document, expected):
    assert [(d.line, d.text) for d in read("a.txt", "a\r\nb\r\n \r\nc", document=document)] == expected


def test_text_without_blank_lines_is_cut_between_sentences(read):
    text = "The old road ran down to meet Mr.\nHale at the river.\n" * 200
    documents = read("a.txt", text, document="paragraph")
    assert len(documents) > 3
    assert all(document.text.endswith("river.\n") for document in documents)
    assert "".join(document.text for document in documents) == text


def test_an_archive_with_its_own_splits(read):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz") as archive:
        for name in ("set/train.txt", "set/test.txt", "set/._test.txt", "README"):
            member = tarfile.TarInfo(name)
            member.size = 2
            archive.addfile(member, io.BytesIO(b"Hi"))
    splits = {"train": "train.txt", "test": "test.txt"}
    documents = read("a.tar.xz", buffer.getvalue(), "*.txt", split_files=splits)
    assert [(d.file, d.split) for d in documents] == [
        ("a.tar.xz/set/train.txt", "train"),
        ("a.tar.xz/set/test.txt", "test"),
    ]
    with pytest.raises(UserError, match=r"No file of the source fits.*set/train\.txt"):
        read("a.tar.xz", buffer.getvalue(), "*.csv")
    with pytest.raises(UserError, match=r"test\.txt fits 0 of the patterns"):
        read("a.tar.xz", buffer.getvalue(), "*.txt", split_files={"train": "train.txt"})


def test_a_split_column(read):
    documents = read("a.csv", "text,part\na,Train\nb,validation\nc,test\n", split_column="part")
    assert [document.split for document in documents] == ["train", "dev", "test"]


TREES = "(4 (2 It) (3 (2 -LRB-) (2 1\u00a01\\/2) (4 shines)))\r\n\n(2 (2 Fine) (2 .))\n"
REVIEW = "<review>\n<rating>\n{}\n</rating>\n<review_text>\n{}\n</review_text>\n</review>\n"
REVIEWS = REVIEW.format("5.0", "Cheap & <b>\n<good>\n") + REVIEW.format("1.0", "Broke.")


def test_sentiment_trees_give_their_leaves_and_root_label(read):
    documents = read("a.txt", TREES, format="sst_trees", labels={"mood": LabelSettings(column="label")})
    assert [(d.line, d.text, d.labels) for d in documents] == [
        (1, "It -LRB- 1\u00a01\\/2 shines", ("4",)),
        (3, "Fine .", ("2",)),
    ]


def test_review_files_are_read_although_they_are_not_xml(read):
    documents = read("a.review", REVIEWS, text_column="review_text", labels={"mood": LabelSettings(column="rating")})
    assert [(d.text, d.labels) for d in documents] == [("Cheap & <b>\n<good>", ("5",)), ("Broke.", ("1",))]


def test_a_cut_off_tree_or_review_is_refused_with_its_line(read):
    with pytest.raises(UserError, match="line 3: this is not a whole"):
        read("a.txt", TREES[:-3], format="sst_trees")
    with pytest.raises(UserError, match="line 11: the review is cut off"):
        read("a.review", REVIEWS[:-30], text_column="review_text")
