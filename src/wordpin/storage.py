"""Versioned JSON and Parquet files, written so that equal content gives equal bytes."""

import hashlib
import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.errors import UserError

FORMAT_VERSION = 1
PARQUET_METADATA = {"format_version": str(FORMAT_VERSION)}


def write_plain_json(path: Path, content: Any) -> None:
    """For metrics and plot data, where DVC would show a version as one more figure."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_plain_json(path, {"format_version": FORMAT_VERSION, **content})


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}).") from error
    _check_version(path, content.pop("format_version", None))
    return content


def write_table(path: Path, table: pa.Table) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table = table.combine_chunks().replace_schema_metadata(PARQUET_METADATA)
    pq.write_table(table, path, compression="zstd")


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        _check_version(path, (file.metadata.metadata or {}).get(b"format_version", b"").decode())
        return file.read(columns)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_version(path: Path, version: object) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise UserError(
            f"{path} has format version {version!r}, and this wordpin reads version {FORMAT_VERSION}. "
            "If a newer wordpin wrote it, upgrade."
        )
