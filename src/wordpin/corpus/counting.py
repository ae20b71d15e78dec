"""Builds the vocabulary from the training split."""

import polars as pl

from wordpin.corpus.vocabulary import RESERVED, Vocabulary


def build_vocabulary(train: pl.LazyFrame, min_count: int) -> Vocabulary:
    counts = train.select(word=pl.col("tokens").explode()).group_by("word").len("count").collect()
    kept = (
        counts.filter(pl.col("count") >= min_count)
        .join(_usual_case(train), on="word", how="left")
        .with_columns(pl.col("written").fill_null(pl.col("word")))
        .sort("count", "word", descending=[True, False])
    )
    unknown = int(counts["count"].sum()) - int(kept["count"].sum())
    sentences = train.select(pl.len()).collect().item()
    return Vocabulary(
        [*RESERVED, *kept["word"]],
        [unknown, sentences, sentences, *kept["count"]],
        [*RESERVED, *kept["written"]],
    )


def _usual_case(train: pl.LazyFrame) -> pl.DataFrame:
    # A first word, and text in all small letters or all capitals, say nothing about a word's case.
    mixed_case = pl.col("cased").str.contains(r"\p{Lu}") & pl.col("cased").str.contains(r"\p{Ll}")
    after_first_word = pl.col("cased").str.replace(r"^[^\pL]*\S+ ?", "")
    return (
        train.filter(mixed_case)
        .select(written=after_first_word.str.split(" ").explode())
        .group_by("written")
        .len()
        .with_columns(word=pl.col("written").str.to_lowercase())
        .collect()
        .sort("len", "written", descending=True)
        .unique("word", keep="first", maintain_order=True)
        .drop("len")
    )
