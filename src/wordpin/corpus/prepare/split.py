"""Deduplicates and samples the sentences, and divides them into train, dev and test.

The choice is made from the ids alone, and only the chosen rows are loaded whole.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordpin.corpus.hashing import uniform_from
from wordpin.corpus.removed import Removed
from wordpin.corpus.settings import SPLITS, SplitSettings
from wordpin.storage import write_table

TRAIN, DEV, TEST = range(3)


def write_splits(sentences: Path, settings: SplitSettings, folder: Path) -> dict[str, Any]:
    """Writes one table for each split, and returns the counts.

    Documents stand in a random order with their sentences together, so the first n rows are a fair sample.
    """
    chosen, splits, counts = _choose(sentences, settings)
    Removed.save(folder, set(Removed.load(sentences.parent).keys.tolist()))
    in_order = np.sort(chosen)
    table, places = _rows(sentences, in_order), np.searchsorted(in_order, chosen)

    def write(code: int) -> int:
        write_table(folder / f"{SPLITS[code]}.parquet", table.take(rows := places[splits == code]))
        return len(rows)

    with ThreadPoolExecutor() as pool:
        return counts | {"splits": dict(zip(SPLITS, pool.map(write, range(len(SPLITS))), strict=True))}


def _choose(sentences: Path, settings: SplitSettings) -> tuple[NDArray[np.int64], NDArray[np.int8], dict[str, Any]]:
    """Returns the row numbers of the sample in their new order, the split of each, and counts of what was dropped."""
    own_split = pl.col("split").replace_strict(dict(zip(SPLITS, range(3), strict=True)), return_dtype=pl.Int8)
    keys = pl.scan_parquet(sentences, glob=False).select("id", "document", own_split).collect()
    ids, documents = keys["id"].to_numpy(), keys["document"].to_numpy()
    has_own_splits = keys["split"].null_count() == 0
    if has_own_splits:
        splits = keys["split"].to_numpy()
        if not (splits == DEV).any():  # many corpora come as a train file and a test file
            splits = np.where((splits == TRAIN) & (_splits_by_hash(documents, settings) == DEV), DEV, splits)
        # Keep the held-out copy of a duplicate, so that a published test set stays whole.
        preference = np.argsort(-splits, kind="stable")
    else:
        splits = _splits_by_hash(documents, settings)
        preference = np.arange(len(ids))

    distinct = np.sort(preference[np.unique(ids[preference], return_index=True)[1]])
    draws = uniform_from(documents[distinct], f"sample {settings.seed}")
    chosen = distinct[np.argsort(draws, kind="stable")[: settings.max_sentences]]

    dropped = {"duplicate": len(ids) - len(distinct), "beyond_sample": len(distinct) - len(chosen)}
    return chosen, splits[chosen], {"dropped": dropped, "own_splits": has_own_splits}


def _splits_by_hash(documents: NDArray[np.uint64], settings: SplitSettings) -> NDArray[np.int8]:
    draws = uniform_from(documents, f"split {settings.seed}")
    held_out = [draws < settings.test, draws < settings.test + settings.dev]
    return np.select(held_out, [TEST, DEV], TRAIN).astype(np.int8)


def _rows(path: Path, rows: NDArray[np.int64]) -> pa.Table:
    """Reads the given rows, which must be in ascending order. Only one row group is whole in memory at a time."""
    parts, first = [], 0
    with pq.ParquetFile(path) as file:
        columns = [name for name in file.schema_arrow.names if name != "split"]
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, columns)
            start, end = rows.searchsorted([first, first + len(table)])
            parts.append(table.take(rows[start:end] - first))
            first += len(table)
    return pa.concat_tables(parts)
