"""Reads a data set and its corpus, and gathers the figures for its card."""

import itertools
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from wordpin.corpus.encoded import LABEL_PREFIX, Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.data_sets import figures
from wordpin.data_sets.figures import Labelled
from wordpin.data_sets.table import requests_in, rows_in
from wordpin.data_sets.usefulness import usefulness
from wordpin.evaluation.label_judge import scores_by_value
from wordpin.inference.hub.judges import SentenceEmbedder
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json
from wordpin.text.forms import is_english

MOST_READ = 100_000  # at most this many rows are read, and as many real sentences


def measure(
    path: Path, paths: CorpusPaths, attribute: str | None, real_sizes: list[int], embedding: SentenceEmbedder | None
) -> dict[str, Any]:
    """Returns the contents of figures.json for the data set at `path`. The label figures need an `attribute`."""
    manifest, vocabulary = Manifest.load(paths.generator), Vocabulary.load(paths.vocabulary)
    written, pinned, models = list[Labelled](), list[str](), Counter[str]()
    for row in itertools.islice(rows_in(path), MOST_READ):
        written.append(Labelled(row["text"], row["tokens"], row["asked_labels"].get(attribute)))
        pinned.append(", ".join(sorted(pin["word"] for pin in row["pins"])))
        models[row["model"]] += 1
    label = pl.col(LABEL_PREFIX + attribute) if attribute else pl.lit(None)
    test, lengths = _labelled(_shuffled(paths, ["test"], label)), [len(each.tokens) for each in written]
    # Long sentences have more negations and more word pairs, so the real ones are of the same lengths.
    shortest, longest = min(lengths), max(lengths)
    real = [each for each in test if shortest <= len(each.tokens) <= longest] or test
    sides, count = {"written": written, "real": real}, min(len(written), len(real), figures.COMPARED)
    index = TextIndex(Sentences.load(paths.encoded("train")), len(vocabulary))
    found: dict[str, Any] = {
        "rows": len(written),
        "models": dict(models),
        "variety": {name: figures.variety(own[:count], index, vocabulary) for name, own in sides.items()},
    }
    if not attribute:
        return found
    values, others = manifest.attributes[attribute], _shuffled(paths, ["train", "dev"], label)
    known, unlabelled = others.drop_nulls(), _labelled(others.filter(pl.col("value").is_null()))
    added, tested = ([each for each in own if each.value] for own in (written, test))
    trials = usefulness(added, labelled := _labelled(known), unlabelled, tested, real_sizes, embedding)
    # Only the first rows of a large data set are read, so they are set against that share of its requests.
    share = len(written) / pq.read_metadata(path).num_rows
    requests = {value: round(count * share) for value, count in requests_in(path).items()}
    examples = [[(each.tokens, str(each.value)) for each in own] for own in (added, labelled, tested)]
    return found | {
        "attribute": attribute,
        "values": scores_by_value(examples[0], requests, *examples[1:]),
        "has_own_test": read_json(paths.split_counts)["own_splits"],
        "is_english": is_english(vocabulary.ids),
        "balance": {name: figures.balance(own, values) for name, own in sides.items()},
        "contrast": figures.contrast(pinned, [each.value for each in written]),
        "telling_tokens": {name: figures.predictive_tokens(own, values) for name, own in sides.items()},
        "embedding": embedding and embedding.files.record,
        "usefulness": [trial | {"further_labels_seen": len(known) - trial["real_sentences"]} for trial in trials],
    }


def _shuffled(paths: CorpusPaths, splits: list[str], label: pl.Expr) -> pl.DataFrame:
    table = pl.concat(pl.read_parquet(paths.split(name), glob=False) for name in splits)
    return table.select("text", "cased", label.alias("value"))[np.random.default_rng(0).permutation(len(table))]


def _labelled(table: pl.DataFrame) -> list[Labelled]:
    return [Labelled(text, cased.lower().split(" "), value) for text, cased, value in table.head(MOST_READ).iter_rows()]
