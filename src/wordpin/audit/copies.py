"""Searches a project's files for a text: in tables by document and by sentence, and in other files by its words."""

import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from wordpin.audit.wanted import Wanted, spaced
from wordpin.storage import md5_of

NOT_SEARCHED = {".git", ".services", "__pycache__"}
CHUNK, OVERLAP = 2**24, 2**13  # bytes


def files_holding(wanted: Wanted, folders: list[Path]) -> list[Path]:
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


def holds(path: Path, wanted: Wanted) -> bool:
    """In DVC's cache a file has no name, so its first bytes tell its kind."""
    phrases = sorted(wanted.phrases)
    with path.open("rb") as file:
        chunk = file.read(CHUNK)
        if chunk.startswith(b"PAR1"):
            return _table_holds(path, wanted)
        is_weights = chunk[5:10] == b'\0\0\0{"'
        while chunk and phrases and not is_weights:
            text = chunk.decode(errors="replace").replace("\\n", " ")
            if pl.select(spaced(pl.lit(text)).str.contains_any(phrases)).item():
                return True
            chunk = (more := file.read(CHUNK)) and chunk[-OVERLAP:] + more
    return False


def _table_holds(path: Path, wanted: Wanted) -> bool:
    ids = pl.Series([int(name.removeprefix("doc-"), 16) for name in wanted.places], dtype=pl.UInt64)
    try:
        schema = (table := pl.scan_parquet(path, glob=False)).collect_schema()
        tests = [pl.col("document").is_in(ids.implode())] * (schema.get("document") == pl.UInt64)
        texts = [name for name in ("text", "cased") if schema.get(name) == pl.String and wanted.phrases][:1]
        tests += [spaced(pl.col(name)).str.contains_any(sorted(wanted.phrases)) for name in texts]
        return bool(tests) and table.select(pl.any_horizontal(tests).any()).collect(engine="streaming").item()
    except pl.exceptions.PolarsError:  # one that was cut off
        return False
