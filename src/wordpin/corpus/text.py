"""Cleaning, sentence splitting and tokenising of whole columns, by the rules of `text.rules`."""

import polars as pl

from wordpin.text import rules
from wordpin.text.spelling import PLAIN_SPELLING


def clean(text: pl.Expr) -> pl.Expr:
    """One spelling for each mark, one space between words, one line for each paragraph."""
    return _apply(_apply(text, rules.TREEBANK_QUOTES).str.replace_many(PLAIN_SPELLING), rules.CLEANING)


def split_sentences(cleaned: pl.Expr) -> pl.Expr:
    return _apply(cleaned, rules.BOUNDARIES).str.split("\n")


def readable(cleaned: pl.Expr) -> pl.Expr:
    return cleaned.str.replace_many(rules.READABLE).str.strip_chars()


def cased_tokens(cleaned: pl.Expr, *, split_contractions: bool) -> pl.Expr:
    """The tokens, joined by single spaces."""
    tokens = readable(cleaned.str.extract_all(rules.TOKEN).list.join(" "))
    return _apply(tokens, rules.CONTRACTIONS) if split_contractions else tokens


def lower_tokens() -> pl.Expr:
    """From the column `cased`. Splitting it again is quicker than storing lists of words."""
    return pl.col("cased").str.to_lowercase().str.split(" ").alias("tokens")


def _apply(text: pl.Expr, table: rules.Rules) -> pl.Expr:
    for pattern, replacement in table:
        text = text.str.replace_all(pattern, replacement)
    return text
