"""Records which sentences each part of a writer learned from. That may be a small share of the train split.

The file has a row for each row of the encoded train split, and a column of booleans for each part.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.storage import read_table, write_table

LEARNED = "writer/learned.parquet"  # in a bundle, and in the corpus's folder


def save_learned(path: Path, rows: Mapping[str, Ints], total: int) -> None:
    write_table(path, pa.table({part: np.isin(np.arange(total), own) for part, own in rows.items()}))


def load_learned(path: Path) -> dict[str, NDArray[np.bool_]]:
    table = read_table(path)
    return {part: table[part].to_numpy() for part in table.column_names}


def discriminators_rows(train: Sentences, parameters: dict[str, Any]) -> dict[str, Ints]:
    """Returns the rows that each word-level discriminator was trained on: the first of those that have its label."""
    limit = parameters.get("discriminators", {}).get("training", {}).get("sentences")
    each = [np.flatnonzero(column != NO_LABEL)[:limit] for column in train.labels.values()]
    return {"discriminators": np.concatenate(each)} if each else {}
