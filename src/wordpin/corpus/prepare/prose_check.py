"""Finds sentences that are not prose, such as a chat's time stamps, settings or left-over markup.

No reader can know every export. So one rule marks what is plainly no sentence, and too much of it stops the run.
"""

import polars as pl

from wordpin.text.spelling import UNKNOWN

SIGNS = (
    r"^\W?\d{1,4}[/.:-]\d\d?[/.:, -].{0,24}\d:\d\d|^\W\d\d?:\d\d",  # a time stamp
    r"^(?:- )?\x22?[a-z]+\x22?:(?: |$)",  # a key and its value
    r"[{}]\W*\w+\W*[:=]|\]\(|</?[A-Za-z][^<>]*>|\w=[\w\x22]|\|.*\||\\[a-z]+\{",  # code and markup
)
EXAMPLES, LONGEST_EXAMPLE = 3, 70
REMEDY = (
    "Take the text out of that export first, or choose its column with read.text_column (--text-column). Leave other "
    "files out with source.files (--files). If this is the text that you want, raise checks.max_not_prose."
)


def is_not_prose() -> pl.Expr:
    """Marks the rows of a table of sentences whose `text` shows one of the signs."""
    return pl.col("text").str.replace_all(UNKNOWN, "", literal=True).str.contains("|".join(SIGNS))


def examples_in(table: pl.DataFrame | pl.LazyFrame, quoted: bool) -> list[str]:
    """Returns the places of the first such sentences and, if they are to be `quoted`, their text."""
    rows = table.lazy().filter(is_not_prose()).select("file", "own_line", "text").head(EXAMPLES).collect()
    return [f"{file}:{line}" + f" {text[:LONGEST_EXAMPLE]!r}" * quoted for file, line, text in rows.iter_rows()]
