"""Holds what the readers of tables share: rows, the choice of columns, and the handling of bad records.

A column is chosen by its name, its number, or a dotted path into nested objects.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordpin.errors import UserError
from wordpin.text.spelling import fold

HEADER_SEARCH_LINES = 20
SHOWN_BAD_RECORDS = 10
MAX_KEY_DEPTH = 8  # Nested objects are followed to this depth.


class Row(NamedTuple):
    line: int  # This is the line where it starts or, in Parquet and in a JSON array, its record number.
    cells: list[Any]  # These are the cells of the requested columns, with the text first.
    text_line: int = 0  # This is the line where its text starts, or 0 if its line breaks are not the file's.


class RawRecord(NamedTuple):
    line: int
    fields: dict[str, Any]
    starts: Mapping[str, int] = {}  # This gives the first line of each field that has lines of its own.


@dataclass
class BadRecords:
    """Stops at a record that cannot be parsed or, if asked to skip those, counts it."""

    skip: bool = False
    advice: str = "Mend it, or set read.skip_bad_records (--skip-bad-records)."
    records: int = 0
    lines: int = 0  # A bad record can span many lines, as after an unclosed quote.
    first: list[str] = field(default_factory=list)

    def found(self, name: str, line: int, problem: str, lines: int = 1) -> None:
        message = f"{name}, line {line}: {problem}."
        if not self.skip:
            raise UserError(f"{message} {self.advice}")
        self.records, self.lines = self.records + 1, self.lines + lines
        self.first = [*self.first, message][:SHOWN_BAD_RECORDS]

    def summary(self) -> str:
        return "\n".join([f"Skipped {self.records:,} bad records, of {self.lines:,} lines:", *self.first])


def record_rows(name: str, records: Iterable[RawRecord], columns: Sequence[str]) -> Iterator[Row]:
    """Picks the requested columns from each record.

    Every record must have the first column. Any other column may be missing from some records, but not from all.
    """
    wanted = [fold(column) for column in columns]
    folded: dict[str, str] = {}
    for line, fields, starts in records:
        for record in _flattened(fields, wanted[0]) if any("." in column for column in wanted) else [fields]:
            folded.update((key, fold(key)) for key in record.keys() - folded.keys())
            cells = {folded[key]: value for key, value in record.items()}
            if wanted[0] not in cells:
                raise missing_column(f"{name}, line {line}", columns[0], _paths(fields))
            yield Row(line, [cells.get(column) for column in wanted], starts.get(wanted[0], 0))
    for column in columns:
        if folded and fold(column) not in folded.values():
            raise missing_column(name, column, sorted(folded))


def _flattened(fields: dict[str, Any], text: str, prefix: str = "") -> list[dict[str, Any]]:
    """Flattens nested objects into rows whose keys are dotted paths.

    `text` is the path of the text column. A list along that path gives a row for each of its objects, and a null along
    it gives a row without text.
    """
    rows: list[dict[str, Any]] = [{}]
    for key, value in fields.items():
        path = f"{prefix}{key}"
        leads_to_text, own = text.startswith(f"{fold(path)}."), [{path: value}]
        if isinstance(value, dict) and path.count(".") < MAX_KEY_DEPTH:
            own = [{path: value} | row for row in _flattened(value, text, f"{path}.")]
        elif leads_to_text and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            own = [row for item in value for row in _flattened(item, text, f"{path}.")]
        elif leads_to_text and value is None:
            own = [{text: None}]
        rows = [row | more for row in rows for more in own]
    return rows


def _paths(fields: dict[str, Any], depth: int = 0) -> Iterator[str]:
    """Yields the dotted path of every value in a record, for an error message."""
    for key, value in fields.items():
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and inner and depth < MAX_KEY_DEPTH:
            yield from (f"{key}.{path}" for path in _paths(inner, depth + 1))
        else:
            yield key


def header_score(cells: Sequence[str], columns: Sequence[str]) -> tuple[int, int]:
    """Scores a row as a possible header, since a title may come before the real one.

    The score is the number of requested columns that the row names, and then whether it has several filled cells.
    """
    named = len({fold(column) for column in columns if not column.isdecimal()}.intersection(map(fold, cells)))
    return named, min(sum(bool(cell.strip()) for cell in cells), 2)


def repeats_header(where: str, cells: Sequence[Any], header: Sequence[str]) -> bool:
    """Returns whether a row repeats the header, as in concatenated files. Raises a UserError if the order differs."""
    if sum(len(str(cell)) for cell in cells if cell) > 2 * sum(map(len, header)):
        return False
    found, names = ([fold(str(cell or "")) for cell in row] for row in (cells, header))
    if found != names and sorted(found) == sorted(names):
        raise UserError(f"{where}: the header comes again, with its columns in another order. Split the file there.")
    return found == names


def places_of(name: str, first_row: Sequence[str], columns: Sequence[str], has_header: bool = True) -> list[int]:
    """Returns the index of each requested column.

    A number counts from 1, unless a column has that number as its name. The only column of a table without a header is
    named "text".
    """
    folded = [fold(cell) for cell in first_row]
    if not has_header:
        folded = ["text"] if len(first_row) == 1 else []

    def place_of(column: str) -> int:
        if folded.count(fold(column)) > 1:
            raise UserError(f"{name} has more than one column named {column!r}. Rename the others.")
        if fold(column) in folded:
            return folded.index(fold(column))
        if column.isdecimal() and 1 <= int(column[:9]) <= len(first_row):
            return int(column) - 1
        if has_header:
            raise missing_column(name, column, first_row)
        raise UserError(f"{name} has no column {column!r}. Choose one by its number: {numbered(first_row)}.")

    return list(map(place_of, columns))


def numbered(cells: Sequence[str]) -> str:
    """Lists cells with their column numbers, for a message."""
    return ", ".join(f"{number} {cell.strip()[:40]!r}" for number, cell in enumerate(cells[:30], start=1))


def missing_column(where: str, column: str, found: Iterable[str]) -> UserError:
    listed = ", ".join(repr(name[:40]) for name in itertools.islice(found, 30))
    return UserError(f"{where}: there is no column {column!r}. Found: {listed}.")
