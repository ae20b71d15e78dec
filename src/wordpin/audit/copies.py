"""Searches a project's files for a text: in tables by document and by sentence, and in other files by its words."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from wordpin.audit.removal_targets import RemovalTarget, spaced
from wordpin.corpus.readers.archives import DECOMPRESSION_ERRORS, DECOMPRESSORS, READ_ERRORS, SIGNATURES
from wordpin.storage import md5_of

UNREAD = ("file", "split")  # columns of the splits
NOT_SEARCHED = {".git", ".services", "__pycache__"}
JSON_ESCAPE = re.compile(r"\\(?:[nrt]|u([0-9a-fA-F]{4}))")
CHUNK, OVERLAP = 2**24, 2**13  # bytes


def files_holding(wanted: RemovalTarget, folders: list[Path]) -> list[Path]:
    sizes = {path.stat().st_size for path in wanted.raw_files.values()}
    return [
        path
        for path in sorted({path for folder in folders for path in _files_under(folder)})
        if (path.stat().st_size in sizes and md5_of(path) in wanted.raw_files) or holds(path, wanted)
    ]


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if name not in NOT_SEARCHED and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (path for name in names if (path := Path(parent, name)).is_file())


def holds(path: Path, wanted: RemovalTarget) -> bool:
    """Whether a file holds the text. A file in DVC's cache has no suffix, so its first bytes decide how it is read."""
    phrases = sorted(wanted.phrases)
    with path.open("rb") as file, suppress(*READ_ERRORS, *DECOMPRESSION_ERRORS):
        if (head := file.peek(10)).startswith(b"PAR1"):
            return _table_holds(path, wanted)
        packing = next((suffix for signature, suffix in SIGNATURES.items() if head.startswith(signature)), None)
        stream, is_weights = DECOMPRESSORS[packing](file) if packing else file, head[5:10] == b'\0\0\0{"'
        chunk = b""
        while phrases and not is_weights and (more := stream.read(CHUNK)):
            text = JSON_ESCAPE.sub(_unescaped, (chunk := chunk[-OVERLAP:] + more).decode(errors="replace"))
            if pl.select(spaced(pl.lit(text)).str.contains_any(phrases)).item():
                return True
    return False


def _unescaped(escape: re.Match[str]) -> str:
    return chr(code) if (code := int(escape[1] or "20", 16)) < 0xD800 else " "


def _table_holds(path: Path, wanted: RemovalTarget) -> bool:
    ids = pl.Series([int(name.removeprefix("doc-"), 16) for name in wanted.places], dtype=pl.UInt64)
    try:
        schema = (table := pl.scan_parquet(path, glob=False)).collect_schema()
        tests = [pl.col("document").is_in(ids.implode())] if schema.get("document") == pl.UInt64 else []
        texts = [name for name, kind in schema.items() if kind == pl.String and wanted.phrases and name not in UNREAD]
        tests += [spaced(pl.col(name)).str.contains_any(sorted(wanted.phrases)) for name in texts]
        return bool(tests) and table.select(pl.any_horizontal(tests).any()).collect(engine="streaming").item()
    except pl.exceptions.PolarsError:  # one that was cut off
        return False
