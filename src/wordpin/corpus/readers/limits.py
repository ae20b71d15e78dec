"""Sets limits on input, far above real use, so that a hang or exhausted memory becomes an error message."""

import io
from collections.abc import Callable
from typing import IO, Any

from wordpin.errors import UserError

MAX_RECORD_CHARACTERS = 32 * 2**20  # This is ten times the length of "War and Peace".
MAX_EXPANSION = 200  # Ordinary text compresses about 4 to 1.
FREE_EXPANSION_BYTES = 16 * 2**20
MAX_NESTING = 5  # This counts layers of archives and compression.


def record_too_large(name: str, line: int) -> UserError:
    return UserError(
        f"{name}, line {line}: the record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters. "
        "Break it into lines or paragraphs."
    )


def check_expansion(name: str, unpacked: int, packed: int) -> None:
    if unpacked >= max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise UserError(
            f"{name} expands more than {MAX_EXPANSION} times, which ordinary text does not. "
            "If you trust it, unpack it yourself."
        )


class Meter:
    """Stops a decompression bomb, by comparing the bytes unpacked from a file with the bytes read."""

    def __init__(self, name: str, file: IO[bytes], size: int) -> None:
        self._name, self._file, self._size = name, file, size
        self._declared = self._unpacked = 0

    def declare(self, size: int) -> None:
        """Checks the unpacked size that an archive's header states, before anything is unpacked."""
        self._declared += size
        check_expansion(self._name, self._declared, self._size)

    def count(self, size: int) -> None:
        self._unpacked += size
        check_expansion(self._name, self._unpacked, self._file.tell())

    def watch(self, stream: Any) -> IO[bytes]:
        """Wraps a decompressed stream, so that every byte read from it is counted."""
        buffered = io.BufferedReader(Unseekable(stream, self.count), FREE_EXPANSION_BYTES)
        buffered.peek(1)  # This reads far enough ahead to refuse a bomb before any text is parsed.
        return buffered


class Unseekable(io.RawIOBase):
    """Wraps a compressed stream so that it cannot seek, since a seek would decompress it again from the start."""

    def __init__(self, stream: Any, on_read: Callable[[int], None] = lambda size: None) -> None:
        self._stream, self._on_read = stream, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        self._on_read(len(content))
        buffer[: len(content)] = content
        return len(content)
