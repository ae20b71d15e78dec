"""Where a run's lines go. A record beside a file lets the same command carry on after an interruption."""

import hashlib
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
TABLES = """
    create table if not exists progress (version, job, size, requests, sentences, status);
    create table if not exists seen (key integer primary key);
    create table if not exists selection (counts);
"""


class Output:
    def __init__(self, record: sqlite3.Connection, file: IO[bytes] | None, job: str, counts: list[int]) -> None:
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


@contextmanager
def opened(path: Path | None, job: str, former: str = "", lines: Path | None = None) -> Iterator[Output]:
    """Standard output if there is no path.

    `job` is a digest of all that decides the lines, and `former` the one that an earlier release gave the same command.
    `lines` is where they go in place of `path`, if the caller makes that from them at the end.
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
            yield Output(record, None, job, [0, 0, 0])
            return
        version, earlier, size, *counts = row or (FORMAT_VERSION, job, 0, 0, 0, 0)
        lines, is_same = lines or path, version == FORMAT_VERSION and earlier in (job, former)
        if not is_same or size > (lines.stat().st_size if lines.exists() else 0):
            raise UserError(
                f"{path} was begun with another request or model, or has been changed since. Run that command again to "
                f"finish it, or delete {progress} to start afresh."
            )
        file = stack.enter_context(lines.open("ab"))
        file.truncate(size)
        file.seek(size)
        if size:
            say(f"Carrying on after {counts[1]:,} sentences.")
        yield Output(record, file, job, counts)
    if progress:
        progress.unlink()
