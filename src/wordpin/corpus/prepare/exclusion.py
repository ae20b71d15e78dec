"""Takes documents out of a corpus: by id, by file, or by file and line."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from wordpin.console import say
from wordpin.corpus.readers.archives import matches
from wordpin.errors import UserError
from wordpin.storage import read_json, write_json

DOCUMENT_ID = re.compile(r"doc-([0-9a-f]{16})")
FILE_AND_LINE = re.compile(r"(.+):(\d{1,15})")


def document_id(document: int) -> str:
    return f"doc-{document:016x}"


def place_of(row: dict[str, Any]) -> dict[str, Any]:
    """Returns the text, file, line and document id of a split's row.

    A split from release 0.1.0 has only the line on which the document starts.
    """
    place = {"file": row["file"], "line": row.get("own_line", row["line"]), "document": document_id(row["document"])}
    return {"text": row["text"], **place}


def excluded_rows(split: pl.DataFrame, entries: Sequence[str]) -> pl.Series:
    """Marks the rows of a stored split that the entries of `exclude` name."""
    last_line = pl.col("own_line" if "own_line" in split.columns else "line").max().over("file", "line")
    return Exclusions(entries).mark(split.with_columns(last_line=last_line))


class Exclusions:
    def __init__(self, entries: Sequence[str] = (), may_be_gone: Iterable[str] = ()) -> None:
        self._entries, self._unused = entries, set(entries).difference(may_be_gone)
        self._ids = {int(found[1], 16): entry for entry in entries if (found := DOCUMENT_ID.fullmatch(entry))}
        self._by_line: dict[str, set[str]] = {}

    def mark(self, rows: pl.DataFrame) -> pl.Series:
        """Returns which rows are excluded. The rows need the columns `document`, `file`, `line` and `last_line`."""
        excluded = rows["document"].is_in(pl.Series(list(self._ids), dtype=pl.UInt64).implode())
        self._unused.difference_update([self._ids[found] for found in rows["document"].filter(excluded)])
        named = [entry for entry in self._entries if not DOCUMENT_ID.fullmatch(entry)]
        files = rows["file"].unique().to_list() if named else []
        for entry in named:
            by_line = FILE_AND_LINE.fullmatch(entry)
            pattern = by_line[1] if by_line else entry
            hits = rows["file"].is_in([f for f in files if matches(f, pattern) or f.startswith(f"{pattern}/")])
            if by_line:
                hits &= (rows["line"] <= int(by_line[2])) & (rows["last_line"] >= int(by_line[2]))
                self._by_line.setdefault(entry, set()).update(map(document_id, rows["document"].filter(hits)))
            if hits.any():
                excluded |= hits
                self._unused.discard(entry)
        return excluded

    def require_all_used(self) -> None:
        """Refuses an entry that matched nothing, since a typo would leave its document in the corpus."""
        if self._unused:
            raise UserError(
                f"exclude: no document matches {', '.join(map(repr, sorted(self._unused)))}. Give a document's id, a "
                "file, or FILE:LINE as `wordpin lineage --sentence` shows them. Remove entries for text that is gone."
            )

    def require_unmoved(self, record: Path) -> None:
        """Refuses a FILE:LINE entry that now names another document than it did at first.

        The file `record` stores which documents each entry named.
        """
        first = read_json(record)["documents"] if record.exists() else {}
        for entry, found in sorted(self._by_line.items()):
            if lost := sorted(set(first.get(entry, ())) - found):
                raise UserError(
                    f"exclude: {entry} was {', '.join(lost)}, and is now {', '.join(sorted(found))}, since lines have "
                    "moved. In params.yaml, give the id of the one that you mean."
                )
            say(f"exclude: {entry} is now {', '.join(sorted(found))}. Give that id instead: it holds when lines move.")
        if self._by_line or record.exists():
            write_json(record, {"documents": {entry: sorted(found) for entry, found in sorted(self._by_line.items())}})
