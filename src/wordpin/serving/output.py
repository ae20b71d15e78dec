"""Where a run's lines go. A record beside a file lets the same command carry on after an interruption."""

import hashlib
import os
import sqlite3
import time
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
"""


class Output:
    def __init__(self, record: sqlite3.Connection, file: IO[bytes] | None, job: str, counts: list[int]) -> None:
        self._record, self._file, self._job, self._saved = record, file, job, time.monotonic()
        self.requests, self.sentences, self.status = counts

    def is_new(self, text: str) -> bool:
        """What was seen is kept on disk, so memory stays flat."""
        key = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
        return bool(self._record.execute("insert or ignore into seen values (?)", [key]).rowcount)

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
        self._record.commit()
        self._saved = time.monotonic()


@contextmanager
def opened(path: Path | None, job: str, former: str = "") -> Iterator[Output]:
    """Standard output if there is no path.

    `job` is a digest of all that decides the lines, and `former` the one that an earlier release gave the same command.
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
        is_same = version == FORMAT_VERSION and earlier in (job, former)
        if not is_same or size > (path.stat().st_size if path.exists() else 0):
            raise UserError(
                f"{path} was begun with another request or model, or has been changed since. Run that command again to "
                f"finish it, or delete {progress} to start afresh."
            )
        file = stack.enter_context(path.open("ab"))
        file.truncate(size)
        file.seek(size)
        if size:
            say(f"Carrying on after {counts[1]:,} sentences.")
        yield Output(record, file, job, counts)
    if progress:
        progress.unlink()
