"""Sentences in the forms that people use them in: text, JSON Lines, CSV, a gap-fill exercise and an Anki deck."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from wordpin.data_sets.table import Columns
from wordpin.generation.receipts import ListsOnce
from wordpin.generation.sentence import origin_of
from wordpin.worksheets.anki import deck_of
from wordpin.worksheets.exercise import WordGroup, exercise_of


class Lines(NamedTuple):
    """A format that can be written as the sentences come."""

    opening: str
    of_group: Callable[[WordGroup], str]


def lines_of(form: str, columns: Columns, lists: ListsOnce) -> Lines | None:
    """`plain` is the sentences alone, and `spaced` has a blank line after each request's.

    Parquet cannot be added to, so its lines are those from which `write_parquet` makes it at the end.
    """
    forms = {
        "plain": Lines("", _plain),
        "spaced": Lines("", lambda group: f"{_plain(group)}\n"),
        "text": Lines("", lambda group: f"{group.heading}\n{_plain(group, '  ')}\n"),
        "jsonl": Lines("", lambda group: _json_lines(lists.rows(group.rows))),
        "csv": Lines(_csv([columns.types]), lambda group: _csv(columns.cells(group.heading, r) for r in group.rows)),
        "parquet": Lines("", lambda group: _json_lines([group.heading, row] for row in lists.rows(group.rows))),
    }
    return forms.get(form)


def whole_file(
    form: str, groups: Iterable[WordGroup], attributes: Sequence[str], title: str, untitled: str = "wordpin"
) -> bytes:
    """An Anki deck is known by its title, or else by `untitled`, which is the name of its file."""
    if lines := lines_of(form, Columns(attributes, of_data_set=False), ListsOnce()):
        return "".join([byte_order_mark(form), lines.opening, *map(lines.of_group, groups)]).encode()
    return deck_of(groups, title or untitled) if form == "anki" else str(exercise_of(groups, title)).encode()


def byte_order_mark(form: str) -> str:
    """Without one, Excel takes a CSV file for the local code page."""
    return "\ufeff" if form == "csv" else ""


def _plain(group: WordGroup, indent: str = "") -> str:
    return "".join(f"{indent}{row['text']}  {origin_of(row)}".rstrip() + "\n" for row in group.rows)


def _json_lines(contents: Iterable[Any]) -> str:
    return "".join(f"{json.dumps(content, ensure_ascii=False)}\n" for content in contents)


def _text_of(cell: Any) -> str:
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else json.dumps(cell)


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. Quotes keep it whole at a semicolon."""
    guarded = ([re.sub(r"^(?=\s*[=+@＝＋＠－-]|[\t\r])", "'", _text_of(cell)) for cell in row] for row in rows)
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(guarded)
    return text.getvalue()
