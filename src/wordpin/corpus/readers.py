"""Reads a source as a stream of documents, whatever its format."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordpin.corpus.archives import Member, matches, open_files
from wordpin.corpus.labels import LabelMap, spelling
from wordpin.corpus.limits import MAX_RECORD_CHARACTERS, record_too_large
from wordpin.corpus.prose import text_rows
from wordpin.corpus.published import blitzer_records, sst_records
from wordpin.corpus.settings import Format, ReadSettings, Split
from wordpin.corpus.tables import BadRecords, Row, csv_rows, jsonl_rows, parquet_rows, record_rows
from wordpin.corpus.workbooks import xlsx_sheets
from wordpin.errors import UserError

FORMATS_BY_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".review": "blitzer",
    ".txt": "text",
    ".xlsx": "xlsx",
}
SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "dev": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
}


class Document(NamedTuple):
    file: str
    line: int  # where it starts; in Parquet, the row
    text: str
    split: Split | None  # set where the corpus brings its own splits
    labels: tuple[str | None, ...]  # in the order of `ReadSettings.labels`


def read_documents(
    path: Path, pattern: str, settings: ReadSettings, bad: BadRecords | None = None
) -> Iterator[Document]:
    maps = [LabelMap(attribute, label) for attribute, label in settings.labels.items()]
    columns = [settings.text_column, *(label.column for label in settings.labels.values())]
    columns += [settings.split_column] if settings.split_column else []
    for member in open_files(path, pattern):
        split = _split_of_file(member.name, settings)
        for file, (line, (text, *cells)) in _rows(member, columns, settings, bad or BadRecords()):
            if isinstance(text, list | dict | bytes):
                raise UserError(f"{file}, line {line}: {settings.text_column} is not text.")
            if settings.split_column:
                split = _split_of_cell(cells.pop(), file, line)
            labels = tuple([m.value_of(cell, file, line) for m, cell in zip(maps, cells, strict=True)])
            yield Document(file, line, _text_of(text, file, line), split, labels)


def _text_of(cell: object, file: str, line: int) -> str:
    text = "" if cell is None or cell != cell else str(cell)
    if len(text) > MAX_RECORD_CHARACTERS:
        raise record_too_large(file, line)
    return text


def _rows(member: Member, columns: list[str], settings: ReadSettings, bad: BadRecords) -> Iterator[tuple[str, Row]]:
    name, lines = member.name, member.lines(settings.encoding)
    match settings.format or FORMATS_BY_SUFFIX.get(member.suffix):
        case "xlsx":
            return xlsx_sheets(name, member.seekable(), columns)
        case "csv" | "unquoted_csv":
            rows = csv_rows(name, lines, columns, bad, quoted=settings.format != "unquoted_csv")
        case "jsonl":
            rows = jsonl_rows(name, lines, columns, bad)
        case "parquet":
            rows = parquet_rows(name, member.seekable(), columns)
        case "sst_trees":
            rows = record_rows(name, sst_records(name, lines), columns)
        case "blitzer":
            rows = record_rows(name, blitzer_records(name, lines), columns)
        case "text" if len(columns) == 1 and columns[0] == ReadSettings.text_column:
            rows = text_rows(name, lines, settings.document)
        case "text":
            raise UserError(
                f"{name} is taken for plain text, so it has no column {columns[-1]!r}. If it is a table, set "
                "read.format (--format); if it does not belong, leave it out with source.files (--files)."
            )
        case _:
            raise UserError(
                f"{name} does not end in {', '.join(FORMATS_BY_SUFFIX)}. "
                "Set read.format (--format), or leave the file out with source.files (--files)."
            )
    return zip(itertools.repeat(name), rows)


def _split_of_file(name: str, settings: ReadSettings) -> Split | None:
    splits = [split for split, pattern in settings.split_files.items() if matches(name, pattern)]
    if settings.split_files and len(splits) != 1:
        raise UserError(
            f"{name} fits {len(splits)} of the patterns in read.split_files, and must fit one. "
            "Change them, or leave the file out with source.files."
        )
    return splits[0] if splits else None


def _split_of_cell(cell: object, file: str, line: int) -> Split:
    if spelling(cell) not in SPLIT_NAMES:
        raise UserError(f"{file}, line {line}: the split {cell!r} is not one of {', '.join(SPLIT_NAMES)}.")
    return SPLIT_NAMES[spelling(cell)]
