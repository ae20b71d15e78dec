"""Sentences in the forms that people use them in: text, JSON Lines, CSV, a gap-fill exercise and an Anki deck."""

import csv
import html
import io
import json
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordpin.data_sets.table import Columns, Row, source_credit, source_place
from wordpin.generator.receipts import ListsOnce
from wordpin.serving.exercise import GAP, Group, exercise_of, parts_of

ANKI_MODEL = 1_730_412_905  # Anki knows a kind of note by its number


class Lines(NamedTuple):
    """A format that can be written as the sentences come."""

    opening: str
    of_group: Callable[[Group], str]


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
    form: str, groups: Iterable[Group], attributes: Sequence[str], title: str, untitled: str = "wordpin"
) -> bytes:
    """An Anki deck is known by its title, or else by `untitled`, which is the name of its file."""
    if lines := lines_of(form, Columns(attributes, of_data_set=False), ListsOnce()):
        return "".join([byte_order_mark(form), lines.opening, *map(lines.of_group, groups)]).encode()
    return _deck(groups, title or untitled) if form == "anki" else str(exercise_of(groups, title)).encode()


def byte_order_mark(form: str) -> str:
    """Without one, Excel takes a CSV file for the local code page."""
    return "\ufeff" if form == "csv" else ""


def _origin(row: Row) -> str:
    if not row.get("source"):
        return ""
    origin = "; ".join(filter(None, (source_place(row), source_credit(row))))
    return f"[real: {origin}]" if row["real"] else f"[edited from: {origin}]"


def _plain(group: Group, indent: str = "") -> str:
    return "".join(f"{indent}{row['text']}  {_origin(row)}".rstrip() + "\n" for row in group.rows)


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


def _deck(groups: Iterable[Group], deck_name: str) -> bytes:
    import genanki

    def escaped(text: str) -> str:
        """Anki also reads [sound:...], {{...}} and \\(...\\)."""
        return re.sub(r"[\[{\\\x00-\x1f]", lambda mark: f"&#{ord(mark[0])};", html.escape(text))

    card = {"name": "Gap", "qfmt": "{{Gap}}", "afmt": "{{Sentence}}<hr id=answer>{{Word}}<p><small>{{Source}}</small>"}
    fields = [{"name": name} for name in ("Gap", "Sentence", "Word", "Source")]
    model = genanki.Model(ANKI_MODEL, "wordpin", fields, [card], ".card { font-size: 22px; text-align: center }")
    deck, counts = genanki.Deck(2**30 + zlib.crc32(deck_name.encode()) % 2**30, deck_name), Counter[str]()
    for group, row in ((own, row) for own in groups for row in own.rows):
        parts, name = list(map(escaped, parts_of(row, group.words))), group.name or group.heading
        marked = "".join(f"<b>{part}</b>" if at % 2 else part for at, part in enumerate(parts))
        # The hint has no field of its own, since Anki would not update a note whose kind has changed.
        front = GAP.join(parts[::2]) + (f"<p><small>{escaped(group.hint)}</small>" if group.hint else "")
        counts[name] += 1
        # The id leaves out the sentence, so a deck that is made again updates its notes and keeps their history.
        # Users' collections hold these ids, so their parts and the order of those must not change.
        guid = genanki.guid_for("wordpin", name, row.get("number") or counts[name], deck_name)
        if len(parts) > 1:
            deck.add_note(
                genanki.Note(model, [front, marked, escaped(group.heading), escaped(_origin(row))], guid=guid)
            )
    with tempfile.TemporaryDirectory() as folder:
        genanki.Package(deck).write_to_file(path := Path(folder, "deck.apkg"))
        return path.read_bytes()
