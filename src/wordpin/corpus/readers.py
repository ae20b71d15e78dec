"""Reads a source as a stream of documents, whatever its format."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from wordpin.corpus.labels import LabelMap, spelling
from wordpin.corpus.members import Member, matches, open_members
from wordpin.corpus.published import blitzer_records, sst_records
from wordpin.corpus.settings import Format, ReadSettings, Split
from wordpin.corpus.tables import Row, csv_rows, jsonl_rows, parquet_rows, record_rows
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
}
SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "dev": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
}
# Text without blank lines would be one document, which could not be split into train, dev and test.
LONG_PARAGRAPH_CHARACTERS = 2000
SURE_SENTENCE_END = re.compile(r"""\b[^\W\d_A-Z]{4,} ?[.!?]["'”’]?\s*$""")


class Document(NamedTuple):
    file: str
    line: int  # where it starts; in Parquet, the row
    text: str
    split: Split | None  # set where the corpus brings its own splits
    labels: tuple[str | None, ...]  # in the order of `ReadSettings.labels`


def read_documents(path: Path, pattern: str, settings: ReadSettings) -> Iterator[Document]:
    maps = [LabelMap(attribute, label) for attribute, label in settings.labels.items()]
    columns = [settings.text_column, *(label.column for label in settings.labels.values())]
    columns += [settings.split_column] if settings.split_column else []
    for member in open_members(path, pattern):
        split = _split_of_file(member.name, settings)
        for line, (text, *cells) in _rows(member, columns, settings):
            if not isinstance(text, str | None):
                raise UserError(f"{member.name}, line {line}: {settings.text_column} is not text.")
            if settings.split_column:
                split = _split_of_cell(cells.pop(), member.name, line)
            labels = (m.value_of(cell, member.name, line) for m, cell in zip(maps, cells, strict=True))
            yield Document(member.name, line, text or "", split, tuple(labels))


def _rows(member: Member, columns: list[str], settings: ReadSettings) -> Iterator[Row]:
    lines = member.lines(settings.encoding)
    match settings.format or FORMATS_BY_SUFFIX.get(member.suffix):
        case "csv":
            return csv_rows(member.name, lines, columns)
        case "jsonl":
            return jsonl_rows(member.name, lines, columns)
        case "parquet":
            return parquet_rows(member.name, member.stream, columns)
        case "sst_trees":
            return record_rows(member.name, sst_records(member.name, lines), columns)
        case "blitzer":
            return record_rows(member.name, blitzer_records(member.name, lines), columns)
        case "text" if len(columns) == 1:
            return _text_rows(lines, settings.document)
        case "text":
            raise UserError(f"{member.name} is plain text, so it has no column {columns[1]!r}.")
    raise UserError(
        f"{member.name} does not end in {', '.join(FORMATS_BY_SUFFIX)}. "
        "Set read.format, or leave the file out with source.files."
    )


def _text_rows(lines: Iterable[str], document: str) -> Iterator[Row]:
    if document == "file":
        yield 1, ["".join(lines)]
        return
    held: list[str] = []
    start = size = 0
    for number, line in enumerate(lines, start=1):
        blank = not line.strip()
        if not blank:
            start, size = (start, size + len(line)) if held else (number, len(line))
            held.append(line)
        is_long = size > LONG_PARAGRAPH_CHARACTERS
        if held and (blank or document == "line" or (is_long and SURE_SENTENCE_END.search(line[-80:]))):
            yield start, ["".join(held)]
            held = []
    if held:
        yield start, ["".join(held)]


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
