"""Opens every file of a source as a stream, through archives and compression. Nothing is unpacked."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wordpin.corpus.fetch import is_clutter, local_files
from wordpin.errors import UserError

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ZIP_ENDINGS = (".zip", ".whl")
DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Member:
    name: str  # inside an archive, "reviews.zip/2020/may.csv"
    suffix: str  # what is left once decompressed, in lower case
    stream: IO[bytes]

    def lines(self, encoding: str) -> Iterator[str]:
        """Lines ending in "\\n", however they were saved, without a byte-order mark."""
        with _naming_damage(self.name):
            try:
                text = io.TextIOWrapper(self.stream, encoding=encoding)
                if first := text.readline():
                    yield first.removeprefix("\ufeff")
                yield from text
            except UnicodeError as error:
                raise UserError(
                    f"{self.name} is not {encoding} text ({error}). "
                    "Set read.encoding to the encoding it was saved in, such as cp1252 or utf-16."
                ) from error


def matches(name: str, pattern: str) -> bool:
    """Whether a glob fits the whole name, or its end from any folder on."""
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")


def open_members(path: Path, pattern: str) -> Iterator[Member]:
    """Each member is open until the next is asked for."""
    passed_over: list[str] = []
    found = False
    for file_name, file in local_files(path).items():
        with _naming_damage(file_name):
            for name, stream in _streams(file_name, file):
                if is_clutter(name) or not (matches(name, pattern) or matches(file_name, pattern)):
                    passed_over.append(name)
                    continue
                found = True
                plain = PurePosixPath(name.lower())
                if decompress := DECOMPRESSORS.get(plain.suffix):
                    yield Member(name, PurePosixPath(plain.stem).suffix, decompress(stream))
                else:
                    yield Member(name, plain.suffix, stream)
    if not found:
        holds = ", ".join(passed_over[:10]) or "no files"
        raise UserError(f"No file of the source fits the setting files: {pattern!r}. It holds: {holds}.")


def _streams(name: str, file: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if name.lower().endswith(ZIP_ENDINGS):
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if entry.flag_bits & 1:
                    raise UserError(f"{name} needs a password. Save it again without one.")
                if not entry.is_dir():
                    with archive.open(entry) as stream:
                        yield f"{name}/{entry.filename}", stream
    elif name.lower().endswith(TAR_ENDINGS):
        with tarfile.open(file) as tar:
            for item in tar:
                if item.isfile() and (content := tar.extractfile(item)):
                    yield f"{name}/{item.name.removeprefix('./')}", content
    else:
        with file.open("rb") as stream:
            yield name, stream


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UserError(f"{name} cannot be read; it may be damaged or cut off ({error}).") from error
