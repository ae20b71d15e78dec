import io
import json

import openpyxl
import polars as pl
import pytest

from tests.corpus.samples import BY_NUMBER, BY_PATH, NESTED, RAW_STARS, TEXTS, texts
from wordpin.errors import UserError


def workbook_without_header():
    book = openpyxl.Workbook()
    for text in TEXTS:
        book.active.append([1, text])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def nested_parquet():
    pl.DataFrame([{"Post": {"body": text, "stars": 1}} for text in TEXTS]).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


NESTED_FORMS = {
    "lines.jsonl": ("\n".join(map(json.dumps, [*NESTED, {"post": None}])), BY_PATH),
    "array.json": (json.dumps(NESTED), BY_PATH),
    "indented.json": ("\ufeff\n" + json.dumps(NESTED, indent=2), BY_PATH),
    "objects.json": ("\n".join(json.dumps(each, indent=1) for each in NESTED), BY_PATH),
    "wrapped.json": (json.dumps({"post": [each["post"] for each in NESTED]}, indent=1), BY_PATH),
    "rows.json": (json.dumps([[1, text] for text in TEXTS]), BY_NUMBER),
    "a.parquet": (nested_parquet(), BY_PATH),
    "a.xlsx": (workbook_without_header(), BY_NUMBER),
}


@pytest.mark.parametrize("name", NESTED_FORMS)
def test_columns_by_path_and_by_number(preview, name):
    result = preview(name, NESTED_FORMS[name][0], *NESTED_FORMS[name][1])
    assert texts(result) == TEXTS
    assert [list(row["labels"].values()) for row in result.rows] == [["1"]] * 3


@pytest.mark.parametrize(
    ("name", "content", "line", "lines"),
    [
        ("a.csv", 'text,stars\nIt was fine.,1\nIt was, well, fine,2\n"Cut\noff', 3, 3),
        ("a.jsonl", '{"text": "It was fine.", "stars": 1}\n[1]\n{"text": "Cut', 2, 2),
    ],
)
def test_skipping_bad_records_is_opt_in_and_counted(read_sentences, name, content, line, lines):
    with pytest.raises(UserError, match=f"line {line}: .* read.skip_bad_records"):
        read_sentences(name, content, labels=RAW_STARS)
    assert read_sentences(name, content, labels=RAW_STARS, skip_bad_records=True) == [("it was fine .", "1")]
    assert (read_sentences.survey.bad.records, read_sentences.survey.bad.lines) == (2, lines)
