"""Cleans and tokenises whole polars columns, by the rules of `text.rules`."""

import polars as pl

from wordpin.text import rules
from wordpin.text.spelling import PLAIN_SPELLING


def clean(text: pl.Expr) -> pl.Expr:
    """Normalises punctuation and spaces, and puts each paragraph on one line."""
    return apply(apply(text, rules.TREEBANK_QUOTES).str.replace_many(PLAIN_SPELLING), rules.CLEANING)


def without_markup(text: pl.Expr) -> pl.Expr:
    """Removes the markup whose letters `clean` also drops, but keeps the line breaks where they are."""
    return apply(text.str.replace_many(PLAIN_SPELLING), [(pattern, "") for pattern, _ in rules.MARKUP])


def readable(cleaned: pl.Expr) -> pl.Expr:
    """Turns the private characters of cleaned text back into the marks that they stand for."""
    return cleaned.str.replace_many(rules.READABLE).str.strip_chars()


def cased_tokens(cleaned: pl.Expr, *, split_contractions: bool, language: str = "en") -> pl.Expr:
    """Tokenises cleaned text, and joins the tokens by single spaces."""
    tokens = readable(apply(cleaned, rules.later_rules(language)).str.extract_all(rules.TOKEN_V2).list.join(" "))
    tokens = apply(tokens, rules.elisions(language))
    return apply(tokens, rules.CONTRACTIONS) if split_contractions else tokens


def lower_tokens() -> pl.Expr:
    """Splits the column `cased` into lower-case tokens. That is quicker than storing lists of words."""
    return pl.col("cased").str.to_lowercase().str.split(" ").alias("tokens")


def apply(text: pl.Expr, table: rules.Rules) -> pl.Expr:
    for pattern, replacement in table:
        text = text.str.replace_all(pattern, replacement)
    return text
