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
from wordpin.errors import UserError
from wordpin.text.spelling import fold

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
    name: str, lines: Iterator[str], columns: Sequence[str], bad: BadRecords, *, quoted: bool = True
) -> Iterator[Row]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    top = list(itertools.islice(lines, HEADER_SEARCH_LINES))
    if not any(line.strip() for line in top):
        return
    dialect: dict[str, Any] = {"skipinitialspace": True, "quoting": csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE}
    header_end, header, delimiter = _find_header(top, columns, dialect, "\t" if ".tsv" in name.lower() else ",")
    places = places_of(name, header, columns)
    reader = csv.reader(itertools.chain(top[header_end:], lines), delimiter=delimiter, strict=True, **dialect)
    needed = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    unquoted = "; if quotes in this file are just text, set read.format (--format) to unquoted_csv"
    while True:
        before, problem = reader.line_num, ""
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells, problem = [], f"the record is cut off, wrongly quoted or too long ({error}){unquoted}"
        if cells is None:
            return
        line = header_end + before + 1
        if any(cell.strip() for cell in cells) and not repeats_header(f"{name}, line {line}", cells, header):
            if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
                problem = (
                    f"{len(cells)} cells under a header of {len(header)}. "
                    f"The record is cut off, or a cell that holds {delimiter!r} lacks its quotes"
                )
            elif delimiter == "\t" and any(cell.count("\t") >= cell.count("\n") * (needed - 1) > 0 for cell in cells):
                problem = f"a quoted cell holds what look like whole rows{unquoted}"
            else:
                yield line, [cells[place] for place in places]
        if problem:
            bad.found(name, line, problem, reader.line_num - before)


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
        if number == 1 and line.lstrip().startswith("["):
            raise UserError(f"{name} is one JSON array. Save it as JSON Lines, with an object on each line.")
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            bad.found(name, number, f"the record is cut off, or is not one JSON object on one line ({error})")
            continue
        if isinstance(record, dict):
            # JSON allows a lone surrogate, which UTF-8 cannot encode.
            yield number, _without_surrogates(record) if "\\ud" in line or "\\uD" in line else record
        else:
            bad.found(name, number, "each line must hold one JSON object")


def _without_surrogates(record: dict[str, Any]) -> dict[str, Any]:
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(record, ensure_ascii=False)))


def header_score(cells: Sequence[str], columns: Sequence[str]) -> tuple[int, int]:
    """The header is the first row that names most of the columns: a title may stand above it."""
    named = len({fold(column) for column in columns}.intersection(map(fold, cells)))
    return named, min(sum(bool(cell.strip()) for cell in cells), 2)


def repeats_header(where: str, cells: Sequence[Any], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as in concatenated files."""
    if sum(len(str(cell)) for cell in cells if cell) > 2 * sum(map(len, header)):
        return False
    found, names = ([fold(str(cell or "")) for cell in row] for row in (cells, header))
    if found != names and sorted(found) == sorted(names):
        raise UserError(f"{where}: the header comes again, with its columns in another order. Split the file there.")
    return found == names


def _find_header(
    top: list[str], columns: Sequence[str], dialect: dict[str, Any], usual: str
) -> tuple[int, list[str], str]:
    """The line that it ends on, its cells and its delimiter: the sniffer's, unless another finds more columns."""
    candidates = []
    for start, line in enumerate(top):
        for delimiter in (_sniffed(line, usual), *DELIMITERS) if line.strip() else ():
            reader = csv.reader((text[:100_000] for text in top[start:]), delimiter=delimiter, **dialect)
            cells = next(reader)
            candidates.append((start + reader.line_num, cells, delimiter))
    return max(candidates, key=lambda candidate: header_score(candidate[1], columns))


def _sniffed(line: str, usual: str) -> str:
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
