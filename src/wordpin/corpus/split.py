"""Deduplicates, samples and splits. The choice is made on ids alone; only chosen rows are loaded whole."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordpin.corpus.hashing import uniform_from
from wordpin.corpus.settings import SPLITS, SplitSettings
from wordpin.storage import write_table

TRAIN, DEV, TEST = range(3)


def write_splits(sentences: Path, settings: SplitSettings, folder: Path) -> dict[str, Any]:
    """Writes one table for each split, and returns the counts.

    Documents stand in a random order with their sentences together, so the first n rows are a fair sample.
    """
    own_split = pl.col("split").replace_strict(dict(zip(SPLITS, range(3), strict=True)), return_dtype=pl.Int8)
    keys = pl.scan_parquet(sentences, glob=False).select("id", "document", own_split).collect()
    ids, documents = keys["id"].to_numpy(), keys["document"].to_numpy()
    has_own_splits = keys["split"].null_count() == 0
    if has_own_splits:
        splits = keys["split"].to_numpy()
        # Of a repeated sentence the held-out copy stays, which keeps a published test set whole.
        preference = np.argsort(-splits, kind="stable")
    else:
        splits = _splits_by_hash(documents, settings)
        preference = np.arange(len(ids))

    distinct = np.sort(preference[np.unique(ids[preference], return_index=True)[1]])
    draws = uniform_from(documents[distinct], f"sample {settings.seed}")
    chosen = distinct[np.argsort(draws, kind="stable")[: settings.max_sentences]]

    sizes = {}
    for code, name in enumerate(SPLITS):
        table = _rows(sentences, chosen[splits[chosen] == code]).drop("split")
        write_table(folder / f"{name}.parquet", table.to_arrow())
        sizes[name] = table.height
    dropped = {"duplicate": len(ids) - len(distinct), "beyond_sample": len(distinct) - len(chosen)}
    return {"dropped": dropped, "splits": sizes, "own_splits": has_own_splits}


def _splits_by_hash(documents: NDArray[np.uint64], settings: SplitSettings) -> NDArray[np.int8]:
    draws = uniform_from(documents, f"split {settings.seed}")
    held_out = [draws < settings.test, draws < settings.test + settings.dev]
    return np.select(held_out, [TEST, DEV], TRAIN).astype(np.int8)


def _rows(path: Path, rows: NDArray[np.int64]) -> pl.DataFrame:
    wanted = pl.Series(rows, dtype=pl.get_index_type()).implode()
    found = pl.scan_parquet(path, glob=False).with_row_index("row").filter(pl.col("row").is_in(wanted)).collect()
    return found.drop("row")[np.searchsorted(found["row"].to_numpy(), rows)]
