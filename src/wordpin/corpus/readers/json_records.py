"""Reads JSON records: one object a line, an array of records, or objects that are spread over several lines."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

from wordpin.corpus.readers.limits import MAX_RECORD_CHARACTERS, record_too_large
from wordpin.corpus.readers.records import BadRecords, RawRecord
from wordpin.errors import UserError

PIECE = 2**16  # The parser is given this many characters at a time.
STRING_OR_NAN = re.compile(r'("(?:[^"\\]+|\\.)*+"?)|NaN|-?Infinity', re.DOTALL)
SPREAD_OBJECT = re.compile(r"\s*\{(?:.{0,200}[\[{])?\s*")


def json_records(name: str, pieces: Iterator[str], bad: BadRecords) -> Iterator[RawRecord]:
    """Detects the layout from the first line, and yields the records.

    `pieces` are lines, or parts of a line that is too long to hold in memory.
    """
    lines: Iterator[tuple[int, str]] = ((number, line) for number, line in enumerate(pieces, start=1) if line.strip())
    if not (first := next(lines, None)):
        return iter(())
    lines = itertools.chain([first], lines)
    if first[1].lstrip().startswith("["):
        return _streamed(name, (line for _, line in lines), "item", bad)
    if SPREAD_OBJECT.fullmatch(first[1]):
        return _streamed(name, (line for _, line in lines), "", bad)
    return _line_by_line(name, lines, bad)


def _line_by_line(name: str, lines: Iterable[tuple[int, str]], bad: BadRecords) -> Iterator[RawRecord]:
    for number, line in lines:
        if len(line) > MAX_RECORD_CHARACTERS:
            raise record_too_large(name, number)
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            bad.found(name, number, f"the record is cut off, or is not one JSON object on one line ({error})")
            continue
        if isinstance(record, dict):
            # JSON allows a lone surrogate, which UTF-8 cannot encode.
            yield RawRecord(number, _without_surrogates(record) if "\\ud" in line or "\\uD" in line else record)
        else:
            bad.found(name, number, "each line must hold one JSON object")


def _streamed(name: str, lines: Iterable[str], prefix: str, bad: BadRecords) -> Iterator[RawRecord]:
    """Parses the records incrementally, with only one in memory.

    The whole file may be one line, so a record's number is given in place of its line.
    """
    number = unread = 0

    def parts() -> Iterator[str]:
        nonlocal unread
        for line in lines:
            for start in range(0, len(line), PIECE):
                if (unread := unread + min(PIECE, len(line) - start)) > MAX_RECORD_CHARACTERS:
                    raise record_too_large(name, number + 1)
                yield line[start : start + PIECE]

    try:
        content = ijson.from_iter(part.encode() for part in _with_nulls(parts()) if part)
        for number, item in enumerate(ijson.items(content, prefix, multiple_values=True), start=1):
            unread = 0
            if isinstance(item, dict | list):
                yield RawRecord(number, item if isinstance(item, dict) else {str(n): c for n, c in enumerate(item, 1)})
            elif isinstance(item, str):
                yield RawRecord(number, {"text": item})
            else:
                bad.found(name, number, "each item must be an object, an array or a text")
    except (ijson.JSONError, UnicodeError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"{name} is cut off, or is not JSON, after record {number:,} ({reason}).") from error


def _with_nulls(parts: Iterable[str]) -> Iterator[str]:
    """Replaces NaN and Infinity by null, except inside strings. Python and pandas write them, but JSON lacks them."""
    pending, in_string = "", False
    for part in parts:
        whole = pending + part
        # A word or an escape may continue in the next part.
        pending = whole[len(text := whole.rstrip("\\-NaInfity")) :]
        if "NaN" in text or "Infinity" in text:
            opening = '"' * in_string
            text = STRING_OR_NAN.sub(lambda found: found[1] or "null", opening + text).removeprefix(opening)
        in_string ^= text.replace("\\\\", "").replace('\\"', "").count('"') % 2 == 1
        yield text
    yield pending


def _without_surrogates(record: dict[str, Any]) -> dict[str, Any]:
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(record, ensure_ascii=False)))
