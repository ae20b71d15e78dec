"""Reads the rows of xlsx workbooks, from every sheet that has the text column."""

import itertools
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from wordpin.console import say
from wordpin.corpus.readers.limits import check_expansion
from wordpin.corpus.readers.records import (
    HEADER_SEARCH_LINES,
    Row,
    header_score,
    missing_column,
    places_of,
    repeats_header,
)
from wordpin.errors import UserError
from wordpin.text.spelling import fold


def xlsx_sheets(name: str, stream: IO[bytes], columns: Sequence[str], has_header: bool) -> Iterator[tuple[str, Row]]:
    """Yields each row with the name of its file. From the second sheet on, that name includes the sheet's title."""
    found: list[str] = []
    skipped: list[str] = []
    sheets_read = 0
    for title, rows in sheets_of(name, stream):
        top = list(itertools.islice(rows, HEADER_SEARCH_LINES))
        headers = [["" if cell is None else str(cell) for cell in row] for row in top] or [[]]
        header = max(headers, key=lambda cells: header_score(cells, columns))
        found += filter(None, header)
        if fold(columns[0]) in map(fold, header) or (any(header) and (columns[0].isdecimal() or not has_header)):
            where, first = f"{name}/{title}" if sheets_read else name, (headers.index(header) + 1) * has_header
            places, sheets_read = places_of(where, header, columns, has_header), sheets_read + 1
            for number, row in enumerate(itertools.chain(top[first:], rows), start=first + 1):
                is_empty = not any(str(cell).strip() for cell in row if cell is not None)
                if not is_empty and not (has_header and repeats_header(f"{where}, row {number}", row, header)):
                    yield where, Row(number, [row[place] if place < len(row) else None for place in places])
        elif any(header):
            skipped.append(title)
    if not sheets_read:
        raise missing_column(name, columns[0], found)
    if skipped:
        say(f"{name}: these sheets have no column {columns[0]!r}, and were not read: {', '.join(skipped)}.")


def sheets_of(name: str, stream: IO[bytes]) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Returns the title and the rows of each sheet in a workbook."""
    import openpyxl  # The import is delayed because it takes 0.2 s.
    from openpyxl.utils.escape import unescape

    def rows_of(sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
        with _reporting_damage(name):
            for row in sheet.iter_rows(values_only=True):
                yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]

    with _reporting_damage(name):
        entries = zipfile.ZipFile(stream).infolist()
        check_expansion(name, sum(e.file_size for e in entries), sum(e.compress_size for e in entries))
        with warnings.catch_warnings(action="ignore"):  # The warnings are about styles, which are not read.
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    return ((sheet.title, rows_of(sheet)) for sheet in workbook.worksheets)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    """Raises a UserError for a damaged workbook, which can fail in its zip, its XML or openpyxl's model of it."""
    try:
        yield
    except UserError:
        raise
    except (zipfile.BadZipFile, OSError, EOFError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise UserError(f"{name} is not a readable xlsx workbook ({error}).") from error
