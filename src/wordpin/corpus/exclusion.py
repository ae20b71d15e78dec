"""Takes documents out of a corpus: by id, by file, or by file and line."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from wordpin.console import say
from wordpin.corpus.archives import matches
from wordpin.errors import UserError

DOCUMENT_ID = re.compile(r"doc-([0-9a-f]{16})")
FILE_AND_LINE = re.compile(r"(.+):(\d{1,15})")


def document_id(document: int) -> str:
    return f"doc-{document:016x}"


def place_of(row: dict[str, Any]) -> dict[str, Any]:
    """Of a row of a split. One of the first release knows only the line where its document starts."""
    place = {"file": row["file"], "line": row.get("own_line", row["line"]), "document": document_id(row["document"])}
    return {"text": row["text"], **place}


class Exclusions:
    def __init__(self, entries: Sequence[str] = ()) -> None:
        self._entries, self._unused = entries, set(entries)

    def mark(self, sentences: pl.DataFrame) -> pl.Series:
        """Which rows are excluded."""
        excluded = pl.repeat(False, sentences.height, eager=True)
        files = sentences["file"].unique().to_list() if self._entries else []
        for entry in self._entries:
            if by_id := DOCUMENT_ID.fullmatch(entry):
                hits = sentences["document"] == int(by_id[1], 16)
            else:
                by_line = FILE_AND_LINE.fullmatch(entry)
                pattern = by_line[1] if by_line else entry
                hits = sentences["file"].is_in([f for f in files if matches(f, pattern) or f.startswith(f"{pattern}/")])
                if by_line:
                    hits &= sentences["line"] == int(by_line[2])
                    for found in map(document_id, sentences["document"].filter(hits).unique().sort()):
                        say(f"exclude: {entry} is now {found}. Give that id instead: it holds when lines move.")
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
