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
DAMAGE = (EOFError, OSError, NotImplementedError, tarfile.TarError, zipfile.BadZipFile)
DAMAGED_PACKING = (lzma.LZMAError, zlib.error, zstd.ZstdError)


@dataclass(frozen=True)
class Member:
    name: str  # inside an archive, "reviews.zip/2020/may.csv"
    suffix: str  # what is left once decompressed, in lower case
    stream: IO[bytes]

    @property
    def folder(self) -> str:
        """The name of the folder or archive that it lies in."""
        parent = PurePosixPath(self.name).parent
        return parent.name.partition(".")[0] if set(parent.suffixes) & {*TARS, *ZIPS} else parent.name

    def lines(self, encoding: str, *, in_parts: bool = False) -> Iterator[str]:
        """Lines ending in "\\n", however they were saved, without a byte-order mark. A huge one may come `in_parts`."""
        advice = "Set read.encoding (--encoding) to the encoding it was saved in, such as cp1252 or utf-16."
        with _naming_damage(self.name):
            try:
                text = io.TextIOWrapper(self.stream, encoding=encoding)
                for number in itertools.count(1):
                    if not (line := text.readline(MAX_RECORD_CHARACTERS + 1)):
                        return
                    if len(line) > MAX_RECORD_CHARACTERS and not in_parts:
                        raise record_too_large(self.name, number)
                    if number == 1 and "\0" in line:  # UTF-16 without a byte-order mark, read as UTF-8
                        raise UserError(f"{self.name} is not {encoding} text (it holds zero bytes). {advice}")
                    yield line.removeprefix("\ufeff")
            except UnicodeError as error:
                raise UserError(f"{self.name} is not {encoding} text ({error}). {advice}") from error

    def seekable(self) -> IO[bytes]:
        with _naming_damage(self.name):
            return self.stream if self.stream.seekable() else io.BytesIO(self.stream.read())


def matches(name: str, pattern: str) -> bool:
    """Whether a glob fits the whole name, or its end from any folder on."""
    return any(fnmatchcase(name, f"{start}{glob}") for start in ("", "*/") for glob in (pattern, escape(pattern)))


def open_files(path: Path, pattern: str) -> Iterator[Member]:
    """Each member is open until the next is asked for."""
    passed_over, found = list[str](), False
    for name, file in local_files(path).items():
        for member in _members(name, file, pattern, passed_over):
            found = True
            yield member
    if not found:
        raise _nothing_fits(pattern, passed_over)


def selected_files(path: Path, pattern: str) -> dict[str, Path]:
    """The files that the pattern selects, by relative name. An archive counts if the pattern selects a member of it."""
    passed_over = list[str]()
    files = local_files(path).items()
    if not (selected := {name: file for name, file in files if any(_members(name, file, pattern, passed_over))}):
        raise _nothing_fits(pattern, passed_over)
    return selected


def _nothing_fits(pattern: str, passed_over: list[str]) -> UserError:
    holds = ", ".join(passed_over[:10]) or "no files"
    return UserError(f"No file of the source fits the setting files: {pattern!r}. It holds: {holds}.")


def _members(name: str, file: Path, pattern: str, passed_over: list[str]) -> Iterator[Member]:
    """Yields what the pattern selects in one file, and adds the other names to `passed_over`."""

    def opened(name: str, plain: PurePosixPath, stream: IO[bytes], meter: Meter, depth: int) -> Iterator[Member]:
        """`plain` is the name without the suffixes of compression that is already undone."""
        is_archive = not set(plain.suffixes[-2:]).isdisjoint(TARS + ZIPS)
        if is_clutter(name) or not (is_archive or matches(name, pattern) or matches(name.split("/")[0], pattern)):
            passed_over.append(name)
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

    with _naming_damage(name), file.open("rb") as stream:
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
    """Whatever its compression: Yelp's .tar is gzipped. tarfile would stop after the first of several streams."""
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
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, *DAMAGED_PACKING) as error:
        raise UserError(f"{name} cannot be read; it may be damaged or cut off ({error}).") from error
