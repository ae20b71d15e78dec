import bz2
import gzip
import io
import lzma

import polars as pl
import pytest

from tests.corpus.samples import CSV, RAW_STARS, STARS, TEXTS, UNICODE_CSV, delimited, texts, untidy_workbook
from wordpin.errors import UserError

EXPECTED = [("Good, really.", ("good",)), ("NA", ("bad",)), ("Two\nlines.", (None,))]


def reviews_parquet():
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
        ("a.parquet", reviews_parquet()),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_form_of_a_table_reads_the_same(read, name, content):
    assert [(document.text, document.labels) for document in read(name, content, labels=STARS)] == EXPECTED


def test_a_document_knows_its_file_and_first_line(read):
    documents = read("a.csv", CSV + "\nLast.,4\n", labels=STARS)
    assert [(document.file, document.line) for document in documents] == [("a.csv", n) for n in (2, 3, 4, 7)]


def test_a_first_row_that_may_be_data_is_named_and_a_wrong_number_shows_the_columns(preview):
    result = preview("a.csv", delimited(","), "--text-column", "2")
    assert texts(result) == [*TEXTS[1:], TEXTS[0]] and "--no-header" in result.err
    assert "by its number: 1 '0', 2 " in preview("a.csv", delimited(","), "--no-header", "--text-column", "3").err


def test_what_could_be_misread_is_refused_or_named(read_sentences, capsys):
    unquoted = 'id\ttext\n1\t"Great soup, I said.\n2\tThe screen is 12"\n'
    with pytest.raises(UserError, match=r"line 2: .* unquoted_csv"):
        read_sentences("a.tsv", unquoted)
    assert len(read_sentences("a.tsv", unquoted, format="unquoted_csv")) == 2
    with pytest.raises(UserError, match="line 5: the header comes again"):
        read_sentences("a.csv", UNICODE_CSV + "stars,text\n1,It was fine.\n")
    assert read_sentences("a.csv", "text,stars\nIt was fine.,#N/A\n", labels=RAW_STARS) == [("it was fine .", None)]
    read_sentences("a.xlsx", untidy_workbook())
    assert "were not read: Sheet" in capsys.readouterr().err
