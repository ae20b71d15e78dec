"""Reads the files of lines that users give: word lists, requests and receipts."""

import sys
from pathlib import Path

from wordpin.errors import UserError

MAX_FILE_BYTES = 256 * 2**20


def numbered_lines(name: str) -> list[tuple[int, str]]:
    """Those that are not blank, of a UTF-8 file or, for "-", of standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UserError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        lines = [line.decode("utf-8-sig").strip() for line in content.splitlines()]
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    return [(number, line) for number, line in enumerate(lines, start=1) if line]
