"""Replaces words and labels by their indices."""

import polars as pl

from wordpin.corpus.encoded import LABEL_PREFIX, NO_LABEL
from wordpin.corpus.prepare.cleaning import lower_tokens
from wordpin.corpus.vocabulary import UNK, Vocabulary
from wordpin.text.spelling import fold


def attributes_of(train: pl.LazyFrame) -> dict[str, list[str]]:
    """Returns each attribute's sorted values. A label is encoded as its index in that list."""
    labels = train.select(pl.selectors.starts_with(LABEL_PREFIX)).collect()
    return {own.name.removeprefix(LABEL_PREFIX): sorted(own.drop_nulls().unique(), key=fold) for own in labels}


def encode(split: pl.LazyFrame, vocabulary: Vocabulary, attributes: dict[str, list[str]]) -> tuple[pl.DataFrame, int]:
    """Returns the encoded split, and how many sentences were dropped because they have no known word."""
    word_ids = pl.element().replace_strict(vocabulary.ids, default=UNK, return_dtype=pl.Int32)
    labels = [
        pl.col(LABEL_PREFIX + attribute).replace_strict(
            values, range(len(values)), default=NO_LABEL, return_dtype=pl.Int32
        )
        for attribute, values in attributes.items()
    ]
    table = split.select("id", "document", lower_tokens().list.eval(word_ids), *labels).collect()
    kept = table.filter(pl.col("tokens").list.max() != UNK)
    return kept, table.height - kept.height
