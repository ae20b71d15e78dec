"""Writes a run's output so that the same command can resume it after an interruption.

Progress is recorded in an SQLite file beside the output. An existing output stays until its replacement is complete,
and meanwhile the new lines go to a temporary *spool* file beside it.
"""

import errno
import hashlib
import itertools
import json
import os
import sqlite3
import tempfile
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
    """Writes lines to a file or to standard output, and records how far the run has come."""

    def __init__(
        self, record: sqlite3.Connection, file: IO[bytes] | None, job: str, counts: list[int], spool: Path | None = None
    ) -> None:
        self.spool = spool  # the temporary file that gets the lines, if there is one
        self._record, self._file, self._job, self._saved = record, file, job, time.monotonic()
        self.requests, self.sentences, self.status = counts
        stored = record.execute("select counts from selection").fetchone()
        self.counts = Counter[str](json.loads(stored[0]) if stored else {})  # the state of a data set's `Selection`

    def is_new(self, *texts: str) -> bool:
        """Returns whether none of the texts has been seen, and if so records them all."""
        if is_new := self.unseen(*texts) == len(texts):
            self.record(*texts)
        return is_new

    def unseen(self, *texts: str) -> int:
        return sum(
            not self._record.execute("select 1 from seen where key = ?", _key(text)).fetchone() for text in texts
        )

    def record(self, *texts: str) -> None:
        """Remembers the texts, on disk to save memory."""
        self._record.executemany("insert or ignore into seen values (?)", map(_key, texts))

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
        """Syncs the file and then records the progress, so that the file never holds less than the record says."""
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


def _key(text: str) -> list[int]:
    return [int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)]


def destination(path: Path, *, is_whole: bool) -> Path:
    """Returns the path for a finished result. An incomplete result gets a new name if it would replace a file."""
    if is_whole or not _size_of(path):
        return path
    names = (f"{path.stem}.incomplete{f'-{number}' * (number > 1)}{path.suffix}" for number in itertools.count(1))
    other = next(each for each in map(path.with_name, names) if not each.exists())
    say(f"wordpin: The new result lacks sentences, so {path.name} was left as it is. The result is in {other}.")
    return other


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@contextmanager
def _disk_errors(progress: Path | None) -> Iterator[None]:
    """Reports SQLite's failures to write, such as on a full disk, as any other file's are reported."""
    try:
        yield
    except sqlite3.OperationalError as error:
        number = errno.ENOSPC if error.sqlite_errorcode == sqlite3.SQLITE_FULL else errno.EIO
        raise OSError(number, os.strerror(number), str(progress or tempfile.gettempdir())) from error


@contextmanager
def opened(path: Path | None, job: str, *, is_converted: bool = False) -> Iterator[ResumableOutput]:
    """Opens a run's output, which is standard output if there is no path.

    `job` is a digest of everything that the lines depend on. Set `is_converted` if the final file has another format
    than the lines. They then always go to a spool, which the caller converts before the block ends.
    """
    progress = path.with_name(f"{path.name}.progress") if path else None
    with ExitStack() as stack:
        stack.enter_context(_disk_errors(progress))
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
        # The record says whether the lines went to a spool, so a resumed run never appends them to the earlier file.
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
