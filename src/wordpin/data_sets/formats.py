"""Formats sentences as text, JSON Lines, CSV, a gap-fill exercise or an Anki deck."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from wordpin.data_sets.table import Columns
from wordpin.generation.receipts import ListsOnce
from wordpin.generation.sentence import credit_note
from wordpin.worksheets.anki import deck_of
from wordpin.worksheets.exercise import WordGroup, exercise_of


class Lines(NamedTuple):
    """A format that can be streamed: its opening text, and a function that formats one request's sentences."""

    opening: str
    of_group: Callable[[WordGroup], str]


def lines_of(form: str, columns: Columns, lists: ListsOnce) -> Lines | None:
    """Returns the streaming format of this name, or None for a format that must be written whole.

    `plain` is the sentences alone, and `spaced` adds a blank line after each request. Parquet cannot be appended to, so
    it streams JSON lines, which `write_parquet` converts at the end.
    """
    forms = {
        "plain": Lines("", _plain),
        "spaced": Lines("", lambda group: f"{_plain(group)}\n"),
        "text": Lines("", lambda group: f"{group.heading}\n{_plain(group, '  ')}\n"),
        "jsonl": Lines("", lambda group: _json_lines(lists.rows(group.rows))),
        "csv": Lines(
            _csv([columns.types]),
            lambda group: _csv(columns.cells(group.heading, row, group.hint) for row in group.rows),
        ),
        "parquet": Lines("", lambda group: _json_lines([group.heading, row] for row in lists.rows(group.rows))),
    }
    return forms.get(form)


def whole_file(
    form: str, groups: Iterable[WordGroup], attributes: Sequence[str], title: str, untitled: str = "wordpin"
) -> bytes:
    """Returns the bytes of a complete file.

    An Anki deck is identified by `title`, or by `untitled` if that is empty.
    """
    groups = list(groups)
    columns = Columns(attributes, of_data_set=False, has_hints=any(group.hint for group in groups))
    if lines := lines_of(form, columns, ListsOnce()):
        return "".join([byte_order_mark(form), lines.opening, *map(lines.of_group, groups)]).encode()
    return deck_of(groups, title or untitled) if form == "anki" else str(exercise_of(groups, title)).encode()


def byte_order_mark(form: str) -> str:
    """Returns the mark that a file starts with. Without one, Excel reads a CSV file in the local code page."""
    return "\ufeff" if form == "csv" else ""


def _plain(group: WordGroup, indent: str = "") -> str:
    return "".join(f"{indent}{row['text']}  {credit_note(row)}".rstrip() + "\n" for row in group.rows)


def _json_lines(contents: Iterable[Any]) -> str:
    return "".join(f"{json.dumps(content, ensure_ascii=False)}\n" for content in contents)


def _text_of(cell: Any) -> str:
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else json.dumps(cell)


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    """Formats rows as CSV that is safe to open in a spreadsheet.

    A cell that looks like a formula gets a leading apostrophe. Every cell is quoted, so that none splits at a
    semicolon.
    """
    guarded = ([re.sub(r"^(?=\s*[=+@＝＋＠－-]|[\t\r])", "'", _text_of(cell)) for cell in row] for row in rows)
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(guarded)
    return text.getvalue()
