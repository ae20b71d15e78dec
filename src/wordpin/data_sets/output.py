"""Where a run's lines go.

A record beside the file lets the same command carry on after an interruption. A file that is there already stays until
its replacement is whole: the new lines go to a *spool* beside it meanwhile.
"""

import hashlib
import itertools
import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.storage import FORMAT_VERSION

SAVED_EVERY_SECONDS = 1
SPOOLED = " to a spool"
TABLES = """
    create table if not exists progress (version, job, size, requests, sentences, status);
    create table if not exists seen (key integer primary key);
    create table if not exists selection (counts);
"""


class ResumableOutput:
    def __init__(
        self, record: sqlite3.Connection, file: IO[bytes] | None, job: str, counts: list[int], spool: Path | None = None
    ) -> None:
        self.spool = spool  # where the lines go, if not to the output itself
        self._record, self._file, self._job, self._saved = record, file, job, time.monotonic()
        self.requests, self.sentences, self.status = counts
        stored = record.execute("select counts from selection").fetchone()
        self.counts = Counter[str](json.loads(stored[0]) if stored else {})  # of a data set's selection

    def is_new(self, *texts: str) -> bool:
        """Whether none has been seen. If so, all are remembered: on disk, so memory stays flat."""
        keys = {int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True) for text in texts}
        if any(self._record.execute("select 1 from seen where key = ?", [key]).fetchone() for key in keys):
            return False
        self._record.executemany("insert into seen values (?)", [[key] for key in keys])
        return True

    def write(self, text: str) -> None:
        if self._file:
            self._file.write(text.encode())
        else:
            print(text, end="", flush=True)

    def finish_request(self, text: str, sentences: int) -> None:
        self.write(text)
        self.requests, self.sentences = self.requests + 1, self.sentences + sentences
        if time.monotonic() - self._saved >= SAVED_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        """The file first: it may hold more than the record says, and never less."""
        if self._file:
            self._file.flush()
            os.fsync(self._file.fileno())
            row = FORMAT_VERSION, self._job, self._file.tell(), self.requests, self.sentences, self.status
            self._record.execute("delete from progress")
            self._record.execute("insert into progress values (?, ?, ?, ?, ?, ?)", row)
            self._record.execute("delete from selection")
            self._record.execute("insert into selection values (?)", [json.dumps(self.counts)])
        self._record.commit()
        self._saved = time.monotonic()


def destination(path: Path, *, is_whole: bool) -> Path:
    """Where a finished result goes. One that lacks sentences does not replace an earlier file."""
    if is_whole or not _size_of(path):
        return path
    names = (f"{path.stem}.incomplete{f'-{number}' * (number > 1)}{path.suffix}" for number in itertools.count(1))
    other = next(each for each in map(path.with_name, names) if not each.exists())
    say(f"wordpin: The new result lacks sentences, so {path.name} was left as it is. The result is in {other}.")
    return other


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@contextmanager
def opened(path: Path | None, job: str, *, is_converted: bool = False) -> Iterator[ResumableOutput]:
    """Opens a run's output, which is standard output if there is no path.

    `job` is a digest of all that decides the lines. `is_converted` says that the file has another format than the
    lines, which then always go to a spool. The caller makes the file from the spool before the block ends.
    """
    progress = path.with_name(f"{path.name}.progress") if path else None
    with ExitStack() as stack:
        try:
            record = stack.enter_context(closing(sqlite3.connect(progress or "", timeout=0)))
            record.executescript(f"pragma locking_mode = exclusive; begin exclusive; {TABLES} commit;")
            row: Any = record.execute("select version, job, size, requests, sentences, status from progress").fetchone()
        except sqlite3.Error as error:
            raise UserError(
                f"{progress} cannot be used ({error}). Does its folder exist? Is another run going?"
            ) from error
        if not path:
            yield ResumableOutput(record, None, job, [0, 0, 0])
            return
        spool = path.with_name(f"{path.name}.rows")
        # The record says where the lines went, so a run that carries on can never add them to the earlier file.
        is_spooled = row[1].endswith(SPOOLED) if row else is_converted or _size_of(path) > 0
        lines, job = (spool, job + SPOOLED) if is_spooled else (path, job)
        version, earlier, size, *counts = row or (FORMAT_VERSION, job, 0, 0, 0, 0)
        if (version, earlier) != (FORMAT_VERSION, job) or size > _size_of(lines):
            raise UserError(
                f"{path} was begun with another request, model, critic or release, or has been changed since. Run that "
                f"command again as it was to finish it, or delete {progress} to start afresh."
            )
        file = stack.enter_context(lines.open("ab"))
        file.truncate(size)
        file.seek(size)
        if size:
            say(f"Carrying on after {counts[1]:,} sentences.")
        yield ResumableOutput(record, file, job, counts, spool if is_spooled else None)
    assert progress
    progress.unlink()
    if is_spooled:
        spool.unlink(missing_ok=True)
