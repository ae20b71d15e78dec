"""What the commands share."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordpin.errors import UserError

AddCommand = Callable[[str, str], argparse.ArgumentParser]
MAX_FILE_BYTES = 256 * 2**20


def add_model_options(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--corpus", metavar="NAME", help="needed only if the project has several")
    which.add_argument("--model", metavar="PATH_OR_URI", help="a generator's folder, or models:/NAME@champion")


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


@contextmanager
def at_line(name: str, number: int) -> Iterator[str]:
    """Adds the place to a mistake's message."""
    where = f"{name}, line {number}"
    try:
        yield where
    except UserError as error:
        raise UserError(f"{where}: {error}") from error


def json_object(line: str) -> dict[str, Any]:
    try:
        content = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"This is not whole JSON on one line ({error}).") from error
    if not isinstance(content, dict):
        raise UserError("Each line must hold one JSON object.")
    return content


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False))
