"""Rows of CSV, JSON Lines and Parquet files. Column names match whatever their case or outer spaces."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.corpus.limits import MAX_RECORD_CHARACTERS
from wordpin.corpus.spelling import fold
from wordpin.errors import UserError

Row = tuple[int, list[Any]]  # the line it starts on (in Parquet, its number), and the cells asked for
Record = tuple[int, dict[str, Any]]
HEADER_SEARCH_LINES = 20
DELIMITERS = ",;\t|"
SHOWN_BAD_RECORDS = 10


@dataclass
class BadRecords:
    """Stops at a record that cannot be parsed or, if asked to skip those, counts it."""

    skip: bool = False
    advice: str = "Mend it, or set read.skip_bad_records (--skip-bad-records)."
    records: int = 0
    lines: int = 0  # an unclosed quote takes the following lines with it
    first: list[str] = field(default_factory=list)

    def found(self, name: str, line: int, problem: str, lines: int = 1) -> None:
        message = f"{name}, line {line}: {problem}."
        if not self.skip:
            raise UserError(f"{message} {self.advice}")
        self.records, self.lines = self.records + 1, self.lines + lines
        self.first = [*self.first, message][:SHOWN_BAD_RECORDS]

    def summary(self) -> str:
        return "\n".join([f"Skipped {self.records:,} bad records, of {self.lines:,} lines:", *self.first])


def csv_rows(
    name: str, lines: Iterator[str], columns: Sequence[str], bad: BadRecords, *, tabs: bool = False
) -> Iterator[Row]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    top = list(itertools.islice(lines, HEADER_SEARCH_LINES))
    if not any(line.strip() for line in top):
        return
    header_line, header, delimiter = _find_header(top, columns, "\t" if tabs else ",")
    places = places_of(name, header, columns)
    reader = csv.reader(
        itertools.chain(top[header_line:], lines), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    needed = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    while True:
        before, problem = reader.line_num, ""
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells, problem = [], f"the record is cut off, wrongly quoted or too long ({error})"
        if cells is None:
            return
        if any(cell.strip() for cell in cells):
            if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
                problem = (
                    f"{len(cells)} cells under a header of {len(header)}. "
                    f"The record is cut off, or a cell that holds {delimiter!r} lacks its quotes"
                )
            elif cells != header:  # files that were joined end to end repeat it
                yield header_line + before + 1, [cells[place] for place in places]
        if problem:
            bad.found(name, header_line + before + 1, problem, reader.line_num - before)


def jsonl_rows(name: str, lines: Iterable[str], columns: Sequence[str], bad: BadRecords) -> Iterator[Row]:
    return record_rows(name, _json_records(name, lines, bad), columns)


def record_rows(name: str, records: Iterable[Record], columns: Sequence[str]) -> Iterator[Row]:
    """Every record needs the first column. It may leave out the others, unless all records do."""
    wanted = [fold(column) for column in columns]
    folded: dict[str, str] = {}
    for line, record in records:
        folded.update((key, fold(key)) for key in record.keys() - folded.keys())
        cells = {folded[key]: value for key, value in record.items()}
        if wanted[0] not in cells:
            raise missing_column(f"{name}, line {line}", columns[0], record)
        yield line, [cells.get(column) for column in wanted]
    for column in columns:
        if folded and fold(column) not in folded.values():
            raise missing_column(name, column, sorted(folded))


def parquet_rows(name: str, stream: IO[bytes], columns: Sequence[str]) -> Iterator[Row]:
    try:
        file = pq.ParquetFile(stream)
        header = file.schema_arrow.names
        chosen = [header[place] for place in places_of(name, header, columns)]
        batches = file.iter_batches(1024, columns=sorted(set(chosen)))
        records = itertools.chain.from_iterable(batch.to_pylist() for batch in batches)
        for number, record in enumerate(records, start=1):
            yield number, [record[column] for column in chosen]
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is not a readable Parquet file ({error}).") from error


def _json_records(name: str, lines: Iterable[str], bad: BadRecords) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            bad.found(name, number, f"the record is cut off, or is not one JSON object on one line ({error})")
            continue
        if isinstance(record, dict):
            # JSON can spell half of an emoji, which no other part of the pipeline could hold.
            yield number, _without_surrogates(record) if "\\ud" in line or "\\uD" in line else record
        else:
            bad.found(name, number, "each line must hold one JSON object")


def _without_surrogates(record: dict[str, Any]) -> dict[str, Any]:
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(record, ensure_ascii=False)))


def header_score(cells: Sequence[str], columns: Sequence[str]) -> tuple[int, int]:
    """The header is the first row that names most of the columns: a title may stand above it."""
    named = len({fold(column) for column in columns}.intersection(map(fold, cells)))
    return named, 0 if named else min(sum(bool(cell.strip()) for cell in cells), 2)


def _find_header(top: list[str], columns: Sequence[str], usual: str) -> tuple[int, list[str], str]:
    candidates = []
    for number, line in enumerate(top, start=1):
        if line.strip():
            delimiter = _delimiter(line, usual)
            candidates.append((number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), delimiter))
    return max(candidates, key=lambda candidate: header_score(candidate[1], columns))


def _delimiter(line: str, usual: str) -> str:
    try:
        # The sniffer takes quadratic time, and a header is short.
        sniffed = csv.Sniffer().sniff(line[:2000], DELIMITERS).delimiter
    except csv.Error:
        return usual  # a single column
    return sniffed if sniffed in DELIMITERS else usual


def places_of(name: str, header: Sequence[str], columns: Sequence[str]) -> list[int]:
    folded = [fold(cell) for cell in header]
    for column in columns:
        if fold(column) not in folded:
            raise missing_column(name, column, header)
        if folded.count(fold(column)) > 1:
            raise UserError(f"{name} has more than one column named {column!r}. Rename the others.")
    return [folded.index(fold(column)) for column in columns]


def missing_column(where: str, column: str, found: Iterable[str]) -> UserError:
    listed = ", ".join(repr(name[:40]) for name in itertools.islice(found, 30))
    return UserError(f"{where}: there is no column {column!r}. Found: {listed}.")
