"""Whether the pretrained writer can carry on from an earlier one, and what it takes over."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.torch import load_file

from wordpin.console import say
from wordpin.corpus.encoded import LABEL_PREFIX, Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.lineage.ancestor import DESCENT, bundle_with
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, read_table, write_json, write_table
from wordpin.writers.pretrained.tuning import Ancestor
from wordpin.writers.scopes import novelty_check

TAUGHT = "taught.parquet"  # in a writer's folder: the id and labels of each sentence that its adapters hold
TAUGHT_COLUMNS = ("id", f"^{LABEL_PREFIX}.*$")
RELABELLED = 0.1  # of those. Fewer corrections are not worth a start from the base


def ancestor_of(digest: str, recipe: dict[str, Any], paths: CorpusPaths) -> Ancestor | None:
    """None, and the reason is said, if training must start from the base."""
    with bundle_with(digest, paths.name) as bundle:
        folder, rows = bundle / "writer", _train_rows(paths, *TAUGHT_COLUMNS, "cased")
        obstacle = _obstacle(folder, recipe, rows)
        if obstacle or (is_old := _had(bundle, rows)).all():
            say(f"The writer starts from the base, and not from {digest:.12}: {obstacle or 'no sentence is new'}.")
            return None
        say(f"The writer carries on from {digest:.12}. {(~is_old).sum():,} sentences are new.")
        vocabulary, taught = Vocabulary.load(bundle / "vocabulary.parquet"), pl.DataFrame(read_table(folder / TAUGHT))
        return Ancestor(
            line=[digest, *read_json(folder / DESCENT)["ancestors"]],
            weights={name: value.clone() for name, value in load_file(folder / "weights.safetensors").items()},
            word_counts=dict(zip(vocabulary.words, vocabulary.counts, strict=True)),
            is_old=is_old,
            is_taught=rows["id"].is_in(taught["id"].implode()).to_numpy(),
        )


def save_descent(folder: Path, recipe: dict[str, Any], line: list[str], paths: CorpusPaths, taught: Ints) -> None:
    """What a later warm start needs. `taught` are rows of the encoded train split."""
    write_json(folder / DESCENT, {"recipe": recipe, "ancestors": line})
    write_table(folder / TAUGHT, _train_rows(paths, *TAUGHT_COLUMNS)[taught].to_arrow())


def _obstacle(folder: Path, recipe: dict[str, Any], rows: pl.DataFrame) -> str | None:
    """Adapters cannot unlearn. So all that they hold must still be in the train split, where lineage finds it."""
    if not (folder / DESCENT).exists():
        return "that is another kind of writer, or an earlier release's"
    earlier = read_json(folder / DESCENT)["recipe"]
    if changed := [key for key, value in recipe.items() if earlier.get(key) != value]:
        return f"the setting of {changed[0]} has changed"
    taught = pl.DataFrame(read_table(folder / TAUGHT))
    if lost := taught.join(rows, "id", "anti").height:
        return f"{lost:,} of the sentences that it learned have left the train split"
    if (relabelled := taught.join(rows, taught.columns, "anti", nulls_equal=True).height) > RELABELLED * taught.height:
        return f"{relabelled:,} of the sentences that it learned have other labels now"
    return None


def _had(bundle: Path, rows: pl.DataFrame) -> NDArray[np.bool_]:
    had, parts = novelty_check(bundle), rows.select(pl.col("cased").str.to_lowercase().str.split(" ")).iter_slices()
    return np.array([is_old for part in parts for is_old in had(part["cased"].to_list())])


def _train_rows(paths: CorpusPaths, *columns: str) -> pl.DataFrame:
    """Columns of the train split, for the rows of its encoded form."""
    ids = pl.scan_parquet(paths.encoded("train"), glob=False).select("id")
    split = pl.scan_parquet(paths.split("train"), glob=False)
    return ids.join(split.unique("id", keep="first"), "id", "left", maintain_order="left").select(columns).collect()
