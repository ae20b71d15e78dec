"""Cleaning and tokenising of whole columns, by the rules of `text.rules`."""

import polars as pl

from wordpin.text import rules
from wordpin.text.spelling import PLAIN_SPELLING


def clean(text: pl.Expr) -> pl.Expr:
    """One spelling for each mark, one space between words, one line for each paragraph."""
    return apply(apply(text, rules.TREEBANK_QUOTES).str.replace_many(PLAIN_SPELLING), rules.CLEANING)


def without_markup(text: pl.Expr) -> pl.Expr:
    """Without the letters that `clean` drops, and with the same lines."""
    return apply(text.str.replace_many(PLAIN_SPELLING), [(pattern, "") for pattern, _ in rules.MARKUP])


def readable(cleaned: pl.Expr) -> pl.Expr:
    return cleaned.str.replace_many(rules.READABLE).str.strip_chars()


def cased_tokens(cleaned: pl.Expr, *, split_contractions: bool, language: str = "en") -> pl.Expr:
    """The tokens, joined by single spaces."""
    tokens = readable(apply(cleaned, rules.later_rules(language)).str.extract_all(rules.TOKEN_V2).list.join(" "))
    return apply(tokens, rules.CONTRACTIONS) if split_contractions else tokens


def lower_tokens() -> pl.Expr:
    """From the column `cased`. Splitting it again is quicker than storing lists of words."""
    return pl.col("cased").str.to_lowercase().str.split(" ").alias("tokens")


def apply(text: pl.Expr, table: rules.Rules) -> pl.Expr:
    for pattern, replacement in table:
        text = text.str.replace_all(pattern, replacement)
    return text
