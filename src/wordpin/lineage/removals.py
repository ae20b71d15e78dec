"""The record of what `wordpin forget` did. It belongs in git, and holds ids and hashes, never the text."""

from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from wordpin.lineage.git import git_user
from wordpin.paths import REMOVALS
from wordpin.storage import read_json, write_json


def record_path(corpus: str, root: Path = Path()) -> Path:
    return root / REMOVALS / f"{corpus}.json"


def entries_of(corpus: str, root: Path = Path()) -> list[dict[str, Any]]:
    path = record_path(corpus, root)
    return read_json(path)["entries"] if path.exists() else []


def add_entry(corpus: str, action: str, **facts: Any) -> Path:
    entry = {"action": action, "by": git_user(), "at": datetime.now(UTC).isoformat(timespec="seconds"), **facts}
    write_json(record_path(corpus), {"entries": [*entries_of(corpus), entry]})
    return record_path(corpus)


def in_force(corpus: str, exclude: Collection[str], root: Path = Path()) -> dict[str, list[str]]:
    """Returns the documents and sentence hashes of the removals that `exclude` still lists.

    They still apply after the text has been deleted from the source.
    """
    listed = set(exclude)
    entries = [e for e in entries_of(corpus, root) if e["action"] == "excluded" and listed.intersection(e["documents"])]
    return {
        key: sorted({value for entry in entries for value in entry[key]}) for key in ("documents", "keys") if entries
    }
