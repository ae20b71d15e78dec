"""Reads the rows of CSV, Parquet and Arrow files. Column names match whatever their case or outer spaces."""

import csv
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.console import say
from wordpin.corpus.readers.delimiters import DELIMITERS, delimiter_of, delimiter_of_header
from wordpin.corpus.readers.labels import ClassLabel
from wordpin.corpus.readers.limits import MAX_RECORD_CHARACTERS
from wordpin.corpus.readers.records import (
    HEADER_SEARCH_LINES,
    BadRecords,
    RawRecord,
    Row,
    header_score,
    numbered,
    places_of,
    record_rows,
    repeats_header,
)
from wordpin.errors import UserError
from wordpin.text.spelling import fold

SAMPLED_LINES = 200
QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


def csv_rows(
    name: str,
    lines: Iterator[str],
    columns: Sequence[str],
    bad: BadRecords,
    *,
    quoted: bool | None = True,
    has_header: bool = True,
) -> Iterator[Row]:
    """Finds a CSV file's header and delimiter, and yields the requested columns of each row.

    `quoted` says whether quotes have their meaning in CSV. None leaves that to the file: if every line has the same
    number of tabs, quotes are ordinary text, unless they enclose a whole cell.
    """
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    top = list(itertools.islice(lines, SAMPLED_LINES))
    if not any(line.strip() for line in top):
        return
    tabs = {line.count("\t") for line in top if line.strip()}
    is_plain_tsv = quoted is None and len(tabs) == 1 and tabs != {0}
    quoting = csv.QUOTE_NONE if is_plain_tsv or quoted is False else csv.QUOTE_MINIMAL
    dialect: dict[str, Any] = {"skipinitialspace": True, "quoting": quoting}
    usual = "\t" if ".tsv" in name.lower() or is_plain_tsv else ","
    if has_header:
        header_end, header, delimiter = _find_header(top, columns, dialect, usual)
    else:
        header_end, delimiter = 0, delimiter_of(top, usual=usual) or usual
        header = next(filter(any, csv.reader(top, delimiter=delimiter, **dialect)), [""])
    header = list(map(_unquoted, header)) if is_plain_tsv else header
    places = places_of(name, header, columns, has_header)
    if has_header and columns[0].isdecimal() and columns[0] not in header:
        say(f"{name}: its first row is taken for a header ({numbered(header)}). If it is data, give --no-header.")
    reader = csv.reader(itertools.chain(top[header_end:], lines), delimiter=delimiter, strict=True, **dialect)
    needed = max(*places, *(place for place, cell in enumerate(header) if cell.strip()), 0) + 1
    quoting_advice = "; if quotes in this file are just text, set read.format (--format) to unquoted_csv"
    while True:
        before, problem = reader.line_num, ""
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells, problem = [], f"the record is cut off, wrongly quoted or too long ({error}){quoting_advice}"
        if cells is None:
            return
        line, cells = header_end + before + 1, list(map(_unquoted, cells)) if is_plain_tsv else cells
        if any(map(str.strip, cells)) and not (has_header and repeats_header(f"{name}, line {line}", cells, header)):
            if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
                problem = (
                    f"{len(cells)} cells under a {'header' if has_header else 'first row'} of {len(header)}. "
                    f"The record is cut off, or a cell that holds {delimiter!r} lacks its quotes"
                )
            elif delimiter == "\t" and any(cell.count("\t") >= cell.count("\n") * (needed - 1) > 0 for cell in cells):
                problem = f"a quoted cell holds what look like whole rows{quoting_advice}"
            else:
                above = sum(cell.count("\n") for cell in cells[: places[0]])
                yield Row(line, [cells[place] for place in places], line + above)
        if problem:
            bad.found(name, line, problem, reader.line_num - before)


def columnar_rows(name: str, stream: IO[bytes], columns: Sequence[str], is_parquet: bool) -> Iterator[Row]:
    """Reads a Parquet file, or an Arrow stream as Hugging Face's `save_to_disk` writes it."""
    try:
        file = pq.ParquetFile(stream) if is_parquet else pa.ipc.open_stream(stream)
        schema = file.schema_arrow if is_parquet else file.schema
        header, class_names = schema.names, _class_names(schema)
        tops = [column if fold(column) in map(fold, header) else column.partition(".")[0] for column in columns]
        chosen = [header[place] for place in places_of(name, header, tops)]
        paths = [top + column[len(typed) :] for top, typed, column in zip(chosen, tops, columns, strict=True)]
        read = sorted(set(chosen))
        batches = file.iter_batches(1024, columns=read) if is_parquet else (batch.select(read) for batch in file)
        records = (_with_class_names(record, class_names) for batch in batches for record in batch.to_pylist())
        yield from record_rows(name, itertools.starmap(RawRecord, enumerate(records, start=1)), paths)
    except (pa.ArrowException, OSError, json.JSONDecodeError) as error:
        raise UserError(f"{name} is not a readable {'Parquet' if is_parquet else 'Arrow'} file ({error}).") from error


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Returns the names of the values of each column that Hugging Face's metadata calls a ClassLabel."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    plain = {key: own for key, own in features.items() if isinstance(own, dict)}
    return {key: own["names"] for key, own in plain.items() if own.get("_type") == "ClassLabel"}


def _with_class_names(record: dict[str, Any], class_names: dict[str, list[str]]) -> dict[str, Any]:
    named = (key for key in class_names if record.get(key) is not None)
    return record | {key: ClassLabel.of(record[key], class_names[key]) for key in named}


def _unquoted(cell: str) -> str:
    return whole[1].replace('""', '"') if (whole := QUOTED_CELL.fullmatch(cell)) else cell


def _find_header(
    top: list[str], columns: Sequence[str], dialect: dict[str, Any], usual: str
) -> tuple[int, list[str], str]:
    """Returns the line on which the header ends, its cells and its delimiter.

    The detected delimiter is used, unless another one finds more of the requested columns.
    """
    candidates, regular = [], delimiter_of(top)
    for start, line in enumerate(top[:HEADER_SEARCH_LINES]):
        for delimiter in (regular or delimiter_of_header(line, usual), *DELIMITERS) if line.strip() else ():
            reader = csv.reader((text[:100_000] for text in top[start:]), delimiter=delimiter, **dialect)
            cells = next(reader)
            candidates.append((start + reader.line_num, cells, delimiter))
    return max(candidates, key=lambda candidate: header_score(candidate[1], columns), default=(0, [""], usual))
