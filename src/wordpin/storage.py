"""Versioned JSON and Parquet files, written so that equal content gives equal bytes."""

import ctypes
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.errors import UserError

FORMAT_VERSION = 1
PARQUET_METADATA = {"format_version": str(FORMAT_VERSION)}
AT_FDCWD, RENAME_EXCHANGE = -100, 2  # from Linux's headers


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a temporary path for a file or a folder, which then appears at `path` whole or not at all.

    An earlier copy stays until the new one is in place, even if the process is interrupted or killed.
    """
    partial, old = (path.with_name(f".{path.name}.{state}") for state in ("partial", "old"))
    path.parent.mkdir(parents=True, exist_ok=True)
    _clean_up(path, partial, old)  # after a run that was killed
    try:
        yield partial
        if not path.is_dir():
            partial.replace(path)
        elif not _exchange(partial, path):
            path.rename(old)
            partial.rename(path)
    finally:
        _clean_up(path, partial, old)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two folders in one step, so that a reader always finds one. Returns False where the system cannot."""
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(renameat2 and renameat2(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE) == 0)


def _clean_up(path: Path, partial: Path, old: Path) -> None:
    if old.exists() and not path.exists():
        old.rename(path)
    _remove(partial)
    if old.exists():
        _remove(old.rename(partial))  # renamed first, so that a half-deleted copy is never put back


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomically(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_plain_json(path: Path, content: Any) -> None:
    """Writes JSON without a format version. DVC would show that as one more figure in metrics and plots."""
    write_bytes(path, _as_json(content))


def write_json(path: Path, content: dict[str, Any], version: int = FORMAT_VERSION) -> None:
    write_bytes(path, json_bytes(content, version))


def json_bytes(content: dict[str, Any], version: int = FORMAT_VERSION) -> bytes:
    return _as_json({"format_version": version, **content})


def _as_json(content: Any) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def read_json(path: Path) -> dict[str, Any]:
    return read_versioned_json(path, FORMAT_VERSION)[1]


def read_versioned_json(path: Path, newest: int) -> tuple[int, dict[str, Any]]:
    """Returns the format version and the content of a file whose format has had several versions."""
    try:
        content = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}).") from error
    return _checked_version(path, content.pop("format_version", None), newest), content


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields nested values under dotted keys."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def write_table(path: Path, table: pa.Table) -> None:
    table = table.combine_chunks().replace_schema_metadata(PARQUET_METADATA)
    with atomically(path) as partial:
        pq.write_table(table, partial, compression="zstd", write_statistics=False)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        _checked_version(path, (file.metadata.metadata or {}).get(b"format_version", b"").decode())
        return file.read(columns)


def read_batches(path: Path, rows: int) -> Iterator[pa.RecordBatch]:
    """Reads a Parquet file in batches, without holding a whole row group in memory."""
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        _checked_version(path, (file.metadata.metadata or {}).get(b"format_version", b"").decode())
        yield from file.iter_batches(rows, use_threads=False)


def sha256_of(path: Path) -> str:
    return _hash_of(path, "sha256")


def md5_of(path: Path) -> str:
    """Returns a file's MD5, by which DVC names it."""
    return _hash_of(path, "md5")


def _hash_of(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


def _checked_version(path: Path, version: object, newest: int = FORMAT_VERSION) -> int:
    if str(version) not in map(str, range(1, newest + 1)):
        raise UserError(
            f"{path} has format version {version!r}, and this wordpin reads up to version {newest}. "
            "If a newer wordpin wrote it, upgrade."
        )
    return int(str(version))
