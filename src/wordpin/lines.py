"""Reads the files of lines that users give: word lists, requests and receipts."""

import sys
from pathlib import Path

from wordpin.errors import UserError

MAX_FILE_BYTES = 256 * 2**20
SAVING = 'in Excel as "CSV UTF-8", and in Word or Notepad as plain text with the encoding UTF-8'


def content_of(name: str) -> bytes:
    """Returns the bytes of a file or, for "-", of standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    return content


def decoded_lines(name: str, content: bytes) -> list[tuple[int, str]]:
    """Returns the lines that are not blank, with their numbers. A leading tab stays, since it marks an empty cell."""
    try:
        if b"\0" in content:
            raise UnicodeError
        lines = [line.decode("utf-8-sig") for line in content.splitlines()]
    except UnicodeError as error:
        raise UserError(f"{name} is not UTF-8 text. Save it as UTF-8: {SAVING}.") from error
    return [(number, line.strip(" \u00a0")) for number, line in enumerate(lines, start=1) if line.strip()]


def numbered_lines(name: str) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in decoded_lines(name, content_of(name))]
