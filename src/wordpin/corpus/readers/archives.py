"""Opens every file of a source as a stream, through archives and compression. Nothing is unpacked."""

import bz2
import gzip
import io
import itertools
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wordpin.corpus.readers.limits import MAX_NESTING, MAX_RECORD_CHARACTERS, Meter, Unseekable, record_too_large
from wordpin.corpus.readers.local_files import is_clutter, local_files
from wordpin.errors import UserError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    # `zstd --long` needs a larger window than is allowed by default.
    ".zst": lambda stream: zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31}),
}
SIGNATURES = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}
TARS, ZIPS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"), (".zip", ".whl")
READ_ERRORS = (EOFError, OSError, NotImplementedError, tarfile.TarError, zipfile.BadZipFile)
DECOMPRESSION_ERRORS = (lzma.LZMAError, zlib.error, zstd.ZstdError)


@dataclass(frozen=True)
class Member:
    """This is one open file of a source, which may come from inside an archive."""

    name: str  # Inside an archive, the name is a path such as "reviews.zip/2020/may.csv".
    suffix: str  # This is the lower-case suffix of the decompressed file.
    stream: IO[bytes]

    @property
    def folder(self) -> str:
        """This is the name of the folder or archive that contains the file."""
        parent = PurePosixPath(self.name).parent
        return parent.name.partition(".")[0] if set(parent.suffixes) & {*TARS, *ZIPS} else parent.name

    def lines(self, encoding: str, *, in_parts: bool = False) -> Iterator[str]:
        """Yields the decoded lines, with Unix line endings and without a byte-order mark.

        A line over the size limit is an error, unless `in_parts` lets it be yielded in pieces.
        """
        advice = "Set read.encoding (--encoding) to the encoding it was saved in, such as cp1252 or utf-16."
        with _reporting_damage(self.name):
            try:
                text = io.TextIOWrapper(self.stream, encoding=encoding)
                for number in itertools.count(1):
                    if not (line := text.readline(MAX_RECORD_CHARACTERS + 1)):
                        return
                    if len(line) > MAX_RECORD_CHARACTERS and not in_parts:
                        raise record_too_large(self.name, number)
                    if number == 1 and "\0" in line:  # It is probably UTF-16 without a byte-order mark.
                        raise UserError(f"{self.name} is not {encoding} text (it holds zero bytes). {advice}")
                    yield line.removeprefix("\ufeff")
            except UnicodeError as error:
                raise UserError(f"{self.name} is not {encoding} text ({error}). {advice}") from error

    def seekable(self) -> IO[bytes]:
        with _reporting_damage(self.name):
            return self.stream if self.stream.seekable() else io.BytesIO(self.stream.read())


def matches(name: str, pattern: str) -> bool:
    """Returns whether a glob matches the whole name, or the part of it after any slash."""
    return any(fnmatchcase(name, f"{start}{glob}") for start in ("", "*/") for glob in (pattern, escape(pattern)))


def open_files(path: Path, pattern: str) -> Iterator[Member]:
    """Yields each file that the pattern selects. A member stays open only until the next one is requested."""
    skipped, found = list[str](), False
    for name, file in local_files(path).items():
        for member in _members(name, file, pattern, skipped):
            found = True
            yield member
    if not found:
        raise _no_match_error(pattern, skipped)


def selected_files(path: Path, pattern: str) -> dict[str, Path]:
    """Returns the files on disk that the pattern selects, by relative name.

    An archive counts if the pattern selects one of its members.
    """
    skipped = list[str]()
    files = local_files(path).items()
    if not (selected := {name: file for name, file in files if any(_members(name, file, pattern, skipped))}):
        raise _no_match_error(pattern, skipped)
    return selected


def _no_match_error(pattern: str, skipped: list[str]) -> UserError:
    holds = ", ".join(skipped[:10]) or "no files"
    return UserError(f"No file of the source fits the setting files: {pattern!r}. It holds: {holds}.")


def _members(name: str, file: Path, pattern: str, skipped: list[str]) -> Iterator[Member]:
    """Yields the members that the pattern selects in one file, and adds the other names to `skipped`."""

    def opened(name: str, plain: PurePosixPath, stream: IO[bytes], meter: Meter, depth: int) -> Iterator[Member]:
        """Unpacks one layer, and recurses. `plain` is the name without the suffixes that are already decompressed."""
        is_archive = not set(plain.suffixes[-2:]).isdisjoint(TARS + ZIPS)
        if is_clutter(name) or not (is_archive or matches(name, pattern) or matches(name.split("/")[0], pattern)):
            skipped.append(name)
        elif depth > MAX_NESTING:
            raise UserError(f"{name} lies under more than {MAX_NESTING} layers of packing. Unpack it yourself.")
        elif decompress := DECOMPRESSORS.get(plain.suffix):
            yield from opened(name, plain.with_suffix(""), meter.watch(decompress(stream)), meter, depth + 1)
        elif plain.suffix in TARS + ZIPS:
            member = Member(name, plain.suffix, stream)
            for inner, content in _tar_entries(member, meter) if plain.suffix in TARS else _zip_entries(member, meter):
                yield from opened(f"{name}/{inner}", PurePosixPath(inner.lower()), content, meter, depth + 1)
        else:
            yield Member(name, plain.suffix, stream)

    with _reporting_damage(name), file.open("rb") as stream:
        yield from opened(name, PurePosixPath(name.lower()), stream, Meter(name, stream, file.stat().st_size), 0)


def _zip_entries(member: Member, meter: Meter) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(member.seekable()) as archive:
        meter.declare(sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            if entry.flag_bits & 1:
                raise UserError(f"{member.name} needs a password. Save it again without one.")
            if not entry.is_dir():
                with archive.open(entry) as stream:
                    yield entry.filename, io.BufferedReader(Unseekable(stream))


def _tar_entries(member: Member, meter: Meter) -> Iterator[tuple[str, IO[bytes]]]:
    """Yields the name and the content of each file in a tar archive.

    The compression is detected from the first bytes, because Yelp's .tar is gzipped. It is undone here, because tarfile
    would stop after the first of several compressed streams.
    """
    stream: Any = member.stream
    head = stream.peek(tarfile.BLOCKSIZE)
    for signature, suffix in SIGNATURES.items():
        if head.startswith(signature):
            stream = io.BufferedReader(Unseekable(DECOMPRESSORS[suffix](stream), meter.count), 2**16)
    while True:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as tar:
            for item in tar:
                meter.declare(item.size)
                if item.isfile() and (content := tar.extractfile(item)):
                    yield item.name.removeprefix("./"), io.BufferedReader(Unseekable(content))
            # A tar that stops between two files, or inside a header, looks to tarfile as if it had ended.
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
                raise EOFError("the archive has no end marker")
        # Archives that were joined with `cat` have only zeros between them.
        while (head := stream.peek(1)) and not head[0]:
            stream.read(len(head) - len(head.lstrip(b"\0")))
        if not head:
            return


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*READ_ERRORS, *DECOMPRESSION_ERRORS) as error:
        raise UserError(f"{name} cannot be read; it may be damaged or cut off ({error}).") from error
