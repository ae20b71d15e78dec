"""A sentence as a table's row, for CSV and Parquet. A data set's rows have further columns at the end."""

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


class Columns:
    def __init__(self, attributes: Sequence[str], of_data_set: bool) -> None:
        self._attributes, self._of_data_set = attributes, of_data_set
        labels = [f"label_{name}" if name in FIRST_COLUMNS else name for name in attributes]
        self.types = {"words": pa.string(), "text": pa.string(), **dict.fromkeys(labels, pa.string())}
        self.types |= {"real": pa.bool_(), "place": pa.string(), "credit": pa.string()}
        further = {f"{name}_probability": pa.float64() for name in attributes}
        further |= {"sense": pa.float64(), "model": pa.string()}
        # An attribute keeps its column's name, even if it is called "model".
        for name, kind in further.items() if of_data_set else ():
            self.types[f"wordpin_{name}" if name in self.types else name] = kind

    def cells(self, heading: str, row: Row) -> list[Any]:
        """None is an empty one."""
        labels = map(row["asked_labels"].get, self._attributes)
        cells = [heading, row["text"], *labels, row["real"], source_place(row), source_credit(row)]
        if self._of_data_set:
            cells += [*map(row["labels"].get, self._attributes), row["sense"], model_of(row)]
        return cells


def model_of(row: Row) -> str | None:
    """The generator's digest or, behind an endpoint, the name that the server reported."""
    receipt = row["receipt"]
    if row["real"]:
        return None
    return PREFIX + receipt["endpoint"]["model"] if "endpoint" in receipt else receipt["model"]


def write_parquet(path: Path, lines: Path, columns: Columns) -> None:
    """From a file in which each line is a heading and a row, as JSON."""
    schema = pa.schema(columns.types | {WHOLE_ROW: pa.string()}, metadata=PARQUET_METADATA)
    with (
        lines.open("rb") as source,
        atomically(path) as partial,
        pq.ParquetWriter(partial, schema, compression="zstd") as file,
    ):
        while batch := list(map(json.loads, itertools.islice(source, BATCH))):
            cells = [[*columns.cells(heading, row), json.dumps(row, ensure_ascii=False)] for heading, row in batch]
            file.write_table(pa.table(list(map(list, zip(*cells, strict=True))), schema=schema))


def rows_in(path: Path) -> Iterator[Row]:
    """Of a Parquet file. People train on its plain columns, so where those differ from the JSON, they count."""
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
