"""Decides whether the pretrained writer can carry on from an earlier version, and loads what it takes over."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.torch import load_file

from wordpin.console import say
from wordpin.corpus.encoded import LABEL_PREFIX, Ints
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.model_info import novelty_check
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.warm import Ancestor
from wordpin.lineage.descent import DESCENT
from wordpin.paths import CorpusPaths
from wordpin.pipeline.tracking.ancestor import bundle_with
from wordpin.storage import read_json, read_table, write_json, write_table

TAUGHT = "taught.parquet"  # in a writer's folder: the id and labels of each sentence that its adapters hold
RELABELLED = 0.1  # of those. Fewer corrections are not worth a start from the base


def ancestor_of(digest: str, recipe: dict[str, Any], paths: CorpusPaths) -> Ancestor | None:
    """Returns the ancestor to carry on from. If training must start afresh, it says why and returns None."""
    with bundle_with(digest, paths) as bundle:
        folder, rows = bundle / "writer", _train_rows(paths, "id", "cased")
        if obstacle := _obstacle(folder, recipe, paths):
            say(f"The writer starts afresh, and not from {digest:.12}: {obstacle}.")
            return None
        is_old = _had(bundle, rows)
        say(f"The writer carries on from {digest:.12}. {(~is_old).sum():,} sentences are new.")
        if read_json(paths.split_counts)["dropped"]["beyond_sample"]:
            is_old[len(is_old) // 2 :] = True  # the end of a full sample is soon pushed out, so none of it is learned
        vocabulary, taught = (
            Vocabulary.load(bundle / "vocabulary.parquet"),
            read_table(folder / TAUGHT)["id"].to_numpy(),
        )
        return Ancestor(
            line=[digest, *read_json(folder / DESCENT)["ancestors"]],
            weights={name: value.clone() for name, value in load_file(folder / "weights.safetensors").items()},
            word_counts=dict(zip(vocabulary.words, vocabulary.counts, strict=True)),
            taught=taught,
            is_old=is_old,
            is_taught=np.isin(rows["id"].to_numpy(), taught),
        )


def save_descent(
    folder: Path, recipe: dict[str, Any], ancestor: Ancestor | None, paths: CorpusPaths, seen: Ints
) -> None:
    """Saves what a later warm start needs. `seen` holds the rows of the encoded train split that were learned."""
    write_json(folder / DESCENT, {"recipe": recipe, "ancestors": ancestor.line if ancestor else []})
    ids = (
        _train_rows(paths, "id")["id"]
        .gather(seen)
        .append(pl.Series(ancestor.taught if ancestor else [], dtype=pl.UInt64))
    )
    write_table(folder / TAUGHT, _labelled(paths).filter(pl.col("id").is_in(ids.implode())).to_arrow())


def _obstacle(folder: Path, recipe: dict[str, Any], paths: CorpusPaths) -> str | None:
    """Returns why this ancestor cannot be used, if it cannot.

    Adapters cannot unlearn, so every sentence that they learned must still be in a split, where `forget` finds it. It
    may have moved to dev or test, if a later document repeats it.
    """
    if not (folder / DESCENT).exists():
        return "that is another kind of writer, or an earlier release's"
    earlier = read_json(folder / DESCENT)["recipe"]
    earlier["format"] = asdict(InputFormat(**earlier["format"]))  # with the defaults of fields that were added since
    if changed := [key for key, value in recipe.items() if earlier.get(key) != value]:
        return f"the setting of {changed[0]} has changed"
    taught, now = pl.DataFrame(read_table(folder / TAUGHT)), _labelled(paths)
    if lost := taught.join(now, "id", "anti").height:
        return f"{lost:,} of the sentences that it learned have left the corpus"
    if (relabelled := taught.join(now, taught.columns, "anti", nulls_equal=True).height) > RELABELLED * taught.height:
        return f"{relabelled:,} of the sentences that it learned have other labels now"
    return None


def _labelled(paths: CorpusPaths) -> pl.DataFrame:
    """Returns the id and labels of every sentence."""
    splits = pl.scan_parquet(list(map(paths.split, SPLITS)), glob=False)
    return splits.select("id", f"^{LABEL_PREFIX}.*$").collect()


def _had(bundle: Path, rows: pl.DataFrame) -> NDArray[np.bool_]:
    had, parts = novelty_check(bundle), rows.select(pl.col("cased").str.to_lowercase().str.split(" ")).iter_slices()
    return np.array([is_old for part in parts for is_old in had(part["cased"].to_list())])


def _train_rows(paths: CorpusPaths, *columns: str) -> pl.DataFrame:
    """Returns columns of the train split, in the order of the rows of its encoded form."""
    ids = pl.scan_parquet(paths.encoded("train"), glob=False).select("id")
    split = pl.scan_parquet(paths.split("train"), glob=False)
    return ids.join(split, "id", "left", maintain_order="left").select(columns).collect()
