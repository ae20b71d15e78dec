"""What the readers of tables share: rows, columns by name, number or dotted path, and records that cannot be parsed."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordpin.errors import UserError
from wordpin.text.spelling import fold

HEADER_SEARCH_LINES = 20
SHOWN_BAD_RECORDS = 10
DEEPEST = 8  # levels of nested keys


class Row(NamedTuple):
    line: int  # where it starts; in Parquet and a JSON array, its number
    cells: list[Any]  # those asked for, the text first
    text_line: int = 0  # where the text starts, if its line breaks are the file's


class RawRecord(NamedTuple):
    line: int
    fields: dict[str, Any]
    starts: Mapping[str, int] = {}  # the line of each field that stands on lines of its own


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


def record_rows(name: str, records: Iterable[RawRecord], columns: Sequence[str]) -> Iterator[Row]:
    """Every record needs the first column. It may leave out the others, unless all records do."""
    wanted = [fold(column) for column in columns]
    folded: dict[str, str] = {}
    for line, fields, starts in records:
        for record in _flat(fields, wanted[0]) if any("." in column for column in wanted) else [fields]:
            folded.update((key, fold(key)) for key in record.keys() - folded.keys())
            cells = {folded[key]: value for key, value in record.items()}
            if wanted[0] not in cells:
                raise missing_column(f"{name}, line {line}", columns[0], _paths(fields))
            yield Row(line, [cells.get(column) for column in wanted], starts.get(wanted[0], 0))
    for column in columns:
        if folded and fold(column) not in folded.values():
            raise missing_column(name, column, sorted(folded))


def _flat(fields: dict[str, Any], text: str, prefix: str = "") -> list[dict[str, Any]]:
    """Values by dotted path. A list on the way to the text gives a row for each of its objects, and a null no text."""
    rows: list[dict[str, Any]] = [{}]
    for key, value in fields.items():
        path = f"{prefix}{key}"
        is_on_way, own = text.startswith(f"{fold(path)}."), [{path: value}]
        if isinstance(value, dict) and path.count(".") < DEEPEST:
            own = [{path: value} | row for row in _flat(value, text, f"{path}.")]
        elif is_on_way and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            own = [row for item in value for row in _flat(item, text, f"{path}.")]
        elif is_on_way and value is None:
            own = [{text: None}]
        rows = [row | more for row in rows for more in own]
    return rows


def _paths(fields: dict[str, Any], depth: int = 0) -> Iterator[str]:
    for key, value in fields.items():
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and inner and depth < DEEPEST:
            yield from (f"{key}.{path}" for path in _paths(inner, depth + 1))
        else:
            yield key


def header_score(cells: Sequence[str], columns: Sequence[str]) -> tuple[int, int]:
    """The header is the first row that names most of the columns: a title may stand above it."""
    named = len({fold(column) for column in columns if not column.isdecimal()}.intersection(map(fold, cells)))
    return named, min(sum(bool(cell.strip()) for cell in cells), 2)


def repeats_header(where: str, cells: Sequence[Any], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as in concatenated files."""
    if sum(len(str(cell)) for cell in cells if cell) > 2 * sum(map(len, header)):
        return False
    found, names = ([fold(str(cell or "")) for cell in row] for row in (cells, header))
    if found != names and sorted(found) == sorted(names):
        raise UserError(f"{where}: the header comes again, with its columns in another order. Split the file there.")
    return found == names


def places_of(name: str, first_row: Sequence[str], columns: Sequence[str], has_header: bool = True) -> list[int]:
    """A number counts from 1, unless a column has it for its name. A lone column without a header is the text."""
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
    return ", ".join(f"{number} {cell.strip()[:40]!r}" for number, cell in enumerate(cells[:30], start=1))


def missing_column(where: str, column: str, found: Iterable[str]) -> UserError:
    listed = ", ".join(repr(name[:40]) for name in itertools.islice(found, 30))
    return UserError(f"{where}: there is no column {column!r}. Found: {listed}.")
