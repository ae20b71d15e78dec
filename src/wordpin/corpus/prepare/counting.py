"""Builds the vocabulary from the training split."""

import polars as pl

from wordpin.corpus.vocabulary import RESERVED, Vocabulary


def build_vocabulary(train: pl.LazyFrame, min_count: int) -> Vocabulary:
    written = _written_forms(train)
    counts = written.group_by("word").agg(pl.col("count").sum())
    usual = (
        written.filter(pl.col("informative") > 0)
        .sort("informative", "written", descending=True)
        .unique("word", keep="first")
    )
    kept = (
        counts.filter(pl.col("count") >= min_count, ~pl.col("word").is_in(RESERVED))
        .join(usual.select("word", "written"), on="word", how="left")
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


def _written_forms(train: pl.LazyFrame) -> pl.DataFrame:
    """Counts each token as it was written: in all, and in the positions that show its usual case."""
    # A sentence's first word, and text that is all in lower case or all in capitals, say nothing about a word's case.
    cased = pl.col("cased")
    mixed_case = cased.str.contains(r"\p{Lu}") & cased.str.contains(r"\p{Ll}")

    def counted(text: pl.LazyFrame, name: str) -> pl.LazyFrame:
        return text.select(written=cased.str.split(" ").explode()).group_by("written").len(name)

    uninformative = train.select(
        pl.when(mixed_case).then(cased.str.extract(r"^[^\pL]*\S+", 0)).otherwise(cased).alias("cased")
    )
    return (
        counted(train, "count")
        .join(counted(uninformative, "uninformative"), on="written", how="left")
        .with_columns(
            word=pl.col("written").str.to_lowercase(),
            informative=pl.col("count") - pl.col("uninformative").fill_null(0),
        )
        .collect()
    )
