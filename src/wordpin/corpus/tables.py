"""Rows of CSV, JSON Lines and Parquet files. Column names match whatever their case or outer spaces."""

import csv
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.corpus.spelling import fold
from wordpin.errors import UserError

Row = tuple[int, list[Any]]  # the line it starts on (in Parquet, its number), and the cells asked for
Record = tuple[int, dict[str, Any]]
HEADER_SEARCH_LINES = 20
DELIMITERS = ",;\t|"
MAX_CELL_CHARACTERS = 64 * 2**20


def csv_rows(name: str, lines: Iterator[str], columns: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    top = list(itertools.islice(lines, HEADER_SEARCH_LINES))
    if not any(line.strip() for line in top):
        return
    header_line, header, delimiter = _find_header(top, columns)
    places = _places(name, header, columns)
    reader = csv.reader(itertools.chain(top[header_line:], lines), delimiter=delimiter, strict=True)
    needed = max(place for place, cell in enumerate(header) if cell.strip()) + 1
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
                    raise UserError(
                        f"{name}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                        f"The record is cut off, or a cell that holds {delimiter!r} lacks its quotes."
                    )
                yield line, [cells[place] for place in places]
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{name}, line {line}: the record is cut off or wrongly quoted ({error}).") from error


def jsonl_rows(name: str, lines: Iterable[str], columns: Sequence[str]) -> Iterator[Row]:
    return record_rows(name, _json_records(name, lines), columns)


def record_rows(name: str, records: Iterable[Record], columns: Sequence[str]) -> Iterator[Row]:
    """Every record needs the first column. It may leave out the others, unless all records do."""
    wanted = [fold(column) for column in columns]
    folded: dict[str, str] = {}
    for line, record in records:
        folded.update((key, fold(key)) for key in record.keys() - folded.keys())
        cells = {folded[key]: value for key, value in record.items()}
        if wanted[0] not in cells:
            raise _missing_column(f"{name}, line {line}", columns[0], record)
        yield line, [cells.get(column) for column in wanted]
    for column in columns:
        if folded and fold(column) not in folded.values():
            raise _missing_column(name, column, sorted(folded))


def parquet_rows(name: str, stream: Any, columns: Sequence[str]) -> Iterator[Row]:
    try:
        # Parquet is read by seeking, which is slow in a compressed stream.
        file = pq.ParquetFile(stream if isinstance(stream, io.BufferedReader) else io.BytesIO(stream.read()))
        header = file.schema_arrow.names
        chosen = [header[place] for place in _places(name, header, columns)]
        batches = file.iter_batches(columns=sorted(set(chosen)))
        records = itertools.chain.from_iterable(batch.to_pylist() for batch in batches)
        for number, record in enumerate(records, start=1):
            yield number, [record[column] for column in chosen]
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is not a readable Parquet file ({error}).") from error


def _json_records(name: str, lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{name}, line {number}: the record is cut off or is not JSON ({error}).") from error
        if not isinstance(record, dict):
            raise UserError(f"{name}, line {number}: each line must hold one JSON object.")
        yield number, record


def _find_header(top: list[str], columns: Sequence[str]) -> tuple[int, list[str], str]:
    """The first line that names most of the columns: a title may stand above it."""
    wanted = {fold(column) for column in columns}
    candidates = []
    for number, line in enumerate(top, start=1):
        if line.strip():
            delimiter = _delimiter(line)
            candidates.append((number, next(csv.reader([line], delimiter=delimiter)), delimiter))
    return max(candidates, key=lambda candidate: len(wanted.intersection(map(fold, candidate[1]))))


def _delimiter(line: str) -> str:
    try:
        # The sniffer takes quadratic time, and a header is short.
        return csv.Sniffer().sniff(line[:2000], DELIMITERS).delimiter
    except csv.Error:
        return ","  # a single column


def _places(name: str, header: Sequence[str], columns: Sequence[str]) -> list[int]:
    folded = [fold(cell) for cell in header]
    for column in columns:
        if fold(column) not in folded:
            raise _missing_column(name, column, header)
        if folded.count(fold(column)) > 1:
            raise UserError(f"{name} has more than one column named {column!r}. Rename the others.")
    return [folded.index(fold(column)) for column in columns]


def _missing_column(where: str, column: str, found: Iterable[str]) -> UserError:
    listed = ", ".join(repr(name[:40]) for name in itertools.islice(found, 30))
    return UserError(f"{where}: there is no column {column!r}. Found: {listed}.")
