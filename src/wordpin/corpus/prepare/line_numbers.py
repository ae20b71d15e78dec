"""Finds the line of the file on which each sentence starts.

Cleaning joins lines and changes punctuation, but it keeps every letter in order. So a sentence is located by the number
of letters before it.
"""

import numpy as np
import polars as pl

from wordpin.corpus.encoded import Ints
from wordpin.corpus.prepare.cleaning import without_markup

# This marks the UTF-8 bytes that count as a letter: ASCII letters, and the lead bytes of other alphabets' letters. Lead
# bytes that can also start a punctuation mark are left out.
IS_LETTER = np.zeros(256, dtype=np.uint8)
IS_LETTER[[*range(65, 91), *range(97, 123), *range(0xC3, 0xCA), *range(0xCE, 0xE1), *range(0xE4, 0xEE)]] = 1


def lines_before(documents: pl.Series, sentences: pl.Series, owners: Ints) -> Ints:
    """Counts the line breaks before each cleaned sentence in its document.

    `owners` gives the row in `documents` of each sentence.
    """
    lines = pl.DataFrame({"text": documents}).select(without_markup(pl.col("text")).str.split("\n"))["text"]
    counts = lines.list.len().to_numpy().astype(np.int64)
    first_lines, line_ends = np.cumsum(counts) - counts, _letters_so_far(lines.explode())
    starts = np.append(0, _letters_so_far(sentences))[:-1]
    within = starts - starts[owners.searchsorted(owners)]
    found = line_ends.searchsorted(np.append(0, line_ends)[first_lines][owners] + within, side="right")
    return np.minimum(found - first_lines[owners], counts[owners] - 1)


def _letters_so_far(texts: pl.Series) -> Ints:
    """Returns the running total of letters at the end of each text."""
    content = np.frombuffer(texts.str.join("").item().encode(), dtype=np.uint8)
    return np.flatnonzero(IS_LETTER.take(content)).searchsorted(texts.str.len_bytes().cum_sum().to_numpy())
