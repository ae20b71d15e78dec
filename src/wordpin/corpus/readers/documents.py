"""Reads a source as a stream of documents, whatever its format."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from wordpin.corpus.readers import gutenberg
from wordpin.corpus.readers.archives import Member, matches, open_files
from wordpin.corpus.readers.delimiters import delimiter_of
from wordpin.corpus.readers.dialogue import has_speakers, subtitle_rows
from wordpin.corpus.readers.json_records import json_records
from wordpin.corpus.readers.labels import LabelMap, spelling
from wordpin.corpus.readers.limits import MAX_RECORD_CHARACTERS, record_too_large
from wordpin.corpus.readers.prose import first_lines, text_rows
from wordpin.corpus.readers.published import blitzer_records, sst_records
from wordpin.corpus.readers.records import BadRecords, Row, numbered, record_rows
from wordpin.corpus.readers.tables import SAMPLED_LINES, columnar_rows, csv_rows
from wordpin.corpus.readers.workbooks import xlsx_sheets
from wordpin.corpus.settings import SPLITS, Format, ReadSettings, Split
from wordpin.errors import UserError

FORMATS_BY_SUFFIX: dict[str, Format] = {
    ".arrow": "arrow",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".review": "blitzer",
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
    ".txt": "text",
    ".xlsx": "xlsx",
}
# In a Hugging Face data set's folder, these describe the data. They are read only if `source.files` names them.
ABOUT_THE_DATA = {"README.md", "dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}
JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:')
TEXT_HEADER = re.compile(r'(?i)(?:^|[\t|;,])"?text"?(?:[\t|;,]\w|$)')
# This matches a tab after a list's marker, or a comma inside a number. Neither separates cells.
FALSE_DELIMITER = re.compile(r"^\s*(?:\w{1,3}[.)]|[•*-])\t|(?<=\d),(?=\d{3}\b)")
MIN_TABLE_ROWS = {"\t": 2, "|": 5, ";": 5, ",": 5}  # Plain text counts as a table from this many rows.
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
    line: int  # This is the line where it starts or, in Parquet and in a JSON array, its record number.
    text: str
    split: Split | None  # This is set only if the corpus brings its own splits.
    labels: tuple[str | None, ...]  # They are in the order of `ReadSettings.labels`.
    text_line: int = 0  # This is the line where its text starts, or 0 if its line breaks are not the file's.
    starts_in_boilerplate: bool = False
    among_speakers: bool = False  # This says that its file's lines start with speakers' names.


def read_documents(
    path: Path, pattern: str, settings: ReadSettings, bad: BadRecords | None = None
) -> Iterator[Document]:
    """Yields the documents of every file that the pattern selects, with their labels and any given split."""
    maps = [LabelMap(attribute, label) for attribute, label in settings.labels.items()]
    given = [settings.text_column, *(label.column for label in settings.labels.values()), settings.split_column]
    columns = [str(column) for column in given if column is not None]
    by_folder = [place for place, label in enumerate(settings.labels.values()) if label.from_folder]
    for member in _text_files(path, pattern):
        if by_folder and not member.folder:
            raise UserError(
                f"{member.name} is in no folder, so it has no label. Leave it out with source.files (--files)."
            )
        split = _split_of_file(member.name, settings)
        rows, is_outside, among_speakers = _rows(member, columns, settings, bad or BadRecords())
        for file, (line, (cell, *cells), text_line) in rows:
            if isinstance(cell, list | dict | bytes):
                inner = f" Name one of its keys, as in {columns[0]}.{next(iter(cell), '')}" * isinstance(cell, dict)
                raise UserError(f"{file}, line {line}: {columns[0]} is not text.{inner}")
            if settings.split_column is not None:
                split = _split_of_cell(cells.pop(), file, line)
            for place in by_folder:
                cells.insert(place, member.folder)
            labels = tuple([m.value_of(value, file, line) for m, value in zip(maps, cells, strict=True)])
            text = _text_of(cell, file, line)
            yield Document(file, line, text, split, labels, text_line, bool(is_outside), among_speakers)
            if is_outside is not None:
                is_outside = gutenberg.ends_outside(text, is_outside)


def own_splits(path: Path, pattern: str) -> dict[Split, str]:
    """Returns `read.split_files` if each file is named for a split, as train.csv is, with train and test among them."""
    found: dict[Split, set[str]] = {}
    for member in _text_files(path, pattern):
        word = re.split(r"[\W_]", PurePosixPath(member.name).name)[0]
        if word.lower() not in SPLIT_NAMES:
            return {}
        found.setdefault(SPLIT_NAMES[word.lower()], set()).add(f"{word}*")
    is_plain = {"train", "test"} <= found.keys() and all(len(patterns) == 1 for patterns in found.values())
    return {split: min(found[split]) for split in SPLITS if split in found} if is_plain else {}


def _text_files(path: Path, pattern: str) -> Iterator[Member]:
    for member in open_files(path, pattern):
        if pattern != "*" or member.name == path.name or PurePosixPath(member.name).name not in ABOUT_THE_DATA:
            yield member


def _text_of(cell: object, file: str, line: int) -> str:
    text = "" if cell is None or cell != cell else str(cell)
    if len(text) > MAX_RECORD_CHARACTERS:
        raise record_too_large(file, line)
    return text


def _rows(
    member: Member, columns: list[str], settings: ReadSettings, bad: BadRecords
) -> tuple[Iterator[tuple[str, Row]], bool | None, bool]:
    """Chooses the reader for a file's format.

    Returns the rows, each with its file's name; whether the file starts with Project Gutenberg's header (None unless it
    is plain text); and whether its lines start with speakers' names.
    """
    name, lines, has_header, among_speakers = member.name, member.lines(settings.encoding), None, False
    match settings.format or FORMATS_BY_SUFFIX.get(member.suffix):
        case "xlsx":
            return xlsx_sheets(name, member.seekable(), columns, settings.header), None, False
        case "csv" | "unquoted_csv":
            quoted = settings.format != "unquoted_csv"
            rows = csv_rows(name, lines, columns, bad, quoted=quoted, has_header=settings.header)
        case "jsonl":
            rows = record_rows(name, json_records(name, member.lines(settings.encoding, in_parts=True), bad), columns)
        case "parquet" | "arrow" as kind:
            rows = columnar_rows(name, member.seekable(), columns, kind == "parquet")
        case "subtitles" if len(columns) == 1:
            rows = subtitle_rows(name, lines)
        case "subtitles":
            raise UserError(f"{name} holds subtitles, so it has no column {columns[-1]!r}.")
        case "sst_trees":
            rows = record_rows(name, sst_records(name, lines), columns)
        case "blitzer":
            rows = record_rows(name, blitzer_records(name, lines), columns)
        case "text":
            top, wants_columns = first_lines(lines), columns != [ReadSettings.text_column] or not settings.header
            may_be_table = not settings.format and settings.document == "auto"
            wants_columns |= bool(TEXT_HEADER.search("".join(top[:1])[:2000]))
            if wants_columns and may_be_table and delimiter_of(top[:SAMPLED_LINES]):
                whole = itertools.chain(top, lines)
                rows = csv_rows(name, whole, columns, bad, quoted=None, has_header=settings.header)
            elif columns != [ReadSettings.text_column]:
                raise UserError(
                    f"{name} is taken for plain text, so it has no column {columns[-1]!r}. If it is a table, set "
                    "read.format (--format); if it does not belong, leave it out with source.files (--files)."
                )
            else:
                if may_be_table:
                    _refuse_table(name, top[:SAMPLED_LINES])
                rows = text_rows(name, top, lines, settings.document)
                has_header = gutenberg.opens_with_header("".join(top[: gutenberg.HEADER_LINES]))
                among_speakers = has_speakers(top)
        case _:
            raise UserError(
                f"{name} does not end in {', '.join(FORMATS_BY_SUFFIX)}. "
                "Set read.format (--format), or leave the file out with source.files (--files)."
            )
    return zip(itertools.repeat(name), rows), has_header, among_speakers


def _refuse_table(name: str, top: list[str]) -> None:
    """Raises a UserError if a file that is about to be read as prose looks like JSON or a table."""
    otherwise = "If it is prose, set read.document (--document line)."
    if JSON_START.match("".join(top[:5])):
        raise UserError(f"{name} looks like JSON, with columns. Read it with read.format (--format jsonl). {otherwise}")
    if top and all(line.startswith("__label__") for line in top[:5]):
        raise UserError(f"{name} has fastText's labels before its text. Save it as a table with columns. {otherwise}")
    plain = [FALSE_DELIMITER.sub("", line[:100_000]).strip() for line in top]  # A leading tab only indents.
    if (delimiter := delimiter_of(plain)) and delimiter_of(plain, MIN_TABLE_ROWS[delimiter]):
        first = next(csv.reader((line[:2000] for line in top if line.strip()), delimiter=delimiter))
        raise UserError(
            f"{name} looks like a table, with the columns {numbered(first)}. Pick one with read.text_column "
            f"(--text-column 1), and add read.header: false (--no-header) if that row is data. {otherwise}"
        )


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
