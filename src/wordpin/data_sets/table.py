"""Converts between sentences and the rows of a CSV or Parquet table. A data set has extra columns at the end."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wordpin.errors import UserError
from wordpin.generation.sentence import Row, source_credit, source_place
from wordpin.generation.writers.endpoint.settings import PREFIX
from wordpin.storage import PARQUET_METADATA, atomically, read_batches

BATCH = 10_000  # rows
FIRST_COLUMNS = ("words", "text", "real", "place", "credit")
WHOLE_ROW = "wordpin_json"  # a Parquet file's last column: the line of `--json`, for `trace` and `replay`
REQUESTS = "wordpin_requests"  # a key of its metadata


class Columns:
    """The names and types of a table's columns."""

    def __init__(self, attributes: Sequence[str], of_data_set: bool, has_hints: bool = False) -> None:
        self._attributes, self._of_data_set, self._has_hints = attributes, of_data_set, has_hints
        labels = [f"label_{name}" if name in FIRST_COLUMNS else name for name in attributes]
        self.types = {"words": pa.string(), "text": pa.string(), **dict.fromkeys(labels, pa.string())}
        self.types |= {"real": pa.bool_(), "place": pa.string(), "credit": pa.string()}
        further = {f"{name}_probability": pa.float64() for name in attributes}
        further = further | {"sense": pa.float64(), "model": pa.string()} if of_data_set else {}
        further |= {"translation": pa.string()} if has_hints else {}
        # An attribute keeps its column's name, even if it is called "model".
        for name, kind in further.items():
            self.types[f"wordpin_{name}" if name in self.types else name] = kind

    def cells(self, heading: str, row: Row, hint: str = "") -> list[Any]:
        """Returns a sentence's cells in the order of the columns. An empty cell is None."""
        labels = map(row["asked_labels"].get, self._attributes)
        cells = [heading, row["text"], *labels, row["real"], source_place(row), source_credit(row)]
        if self._of_data_set:
            cells += [*map(row["labels"].get, self._attributes), row["sense"], model_of(row)]
        return cells + [hint] * self._has_hints


def model_of(row: Row) -> str | None:
    """Returns the generator's digest, the model name that an endpoint reported, or None for a real sentence."""
    receipt = row["receipt"]
    if row["real"]:
        return None
    return PREFIX + receipt["endpoint"]["model"] if "endpoint" in receipt else receipt["model"]


def write_parquet(path: Path, lines: Path, columns: Columns, requests: dict[str, int]) -> None:
    """Converts the file `lines`, in which each line is the JSON array [heading, row], to Parquet.

    `requests` is the number that each value's rows took, which a data set's card reports.
    """
    schema = pa.schema(
        columns.types | {WHOLE_ROW: pa.string()}, metadata={**PARQUET_METADATA, REQUESTS: json.dumps(requests)}
    )
    with (
        lines.open("rb") as source,
        atomically(path) as partial,
        pq.ParquetWriter(partial, schema, compression="zstd") as file,
    ):
        while batch := list(map(json.loads, itertools.islice(source, BATCH))):
            cells = [[*columns.cells(heading, row), json.dumps(row, ensure_ascii=False)] for heading, row in batch]
            file.write_table(pa.table(list(map(list, zip(*cells, strict=True))), schema=schema))


def requests_in(path: Path) -> dict[str, int]:
    return json.loads(pq.read_schema(path).metadata.get(REQUESTS.encode(), "{}"))


def rows_in(path: Path) -> Iterator[Row]:
    """Yields the rows of a Parquet file that `write_parquet` wrote.

    The text and label columns override the stored JSON, because they are what people train on.
    """
    try:
        for batch in read_batches(path, BATCH):
            names = batch.schema.names
            label_columns = names[names.index("text") + 1 : names.index("real")]
            for cells in batch.to_pylist():
                labels = {_attribute_of(name): cells[name] for name in label_columns if cells[name] is not None}
                yield json.loads(cells[WHOLE_ROW]) | {"text": cells["text"], "asked_labels": labels}
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is no Parquet file of `wordpin generate`.") from error


def _attribute_of(column: str) -> str:
    name = column.removeprefix("label_")
    return name if name in FIRST_COLUMNS else column
