"""The line on which each sentence starts. Cleaning joins lines and changes marks, but keeps every letter in order."""

import numpy as np
import polars as pl

from wordpin.corpus.encoded import Ints
from wordpin.corpus.prepare.cleaning import without_markup

# In UTF-8: ASCII letters, and the first bytes of other alphabets' letters, less those that also start a mark.
IS_LETTER = np.zeros(256, dtype=np.uint8)
IS_LETTER[[*range(65, 91), *range(97, 123), *range(0xC3, 0xCA), *range(0xCE, 0xE1), *range(0xE4, 0xEE)]] = 1


def lines_before(documents: pl.Series, sentences: pl.Series, owners: Ints) -> Ints:
    """For each cleaned sentence, the line breaks before it in its document. `owners` are the documents' rows."""
    lines = pl.DataFrame({"text": documents}).select(without_markup(pl.col("text")).str.split("\n"))["text"]
    counts = lines.list.len().to_numpy().astype(np.int64)
    first_lines, line_ends = np.cumsum(counts) - counts, _letters_so_far(lines.explode())
    starts = np.append(0, _letters_so_far(sentences))[:-1]
    within = starts - starts[owners.searchsorted(owners)]
    found = line_ends.searchsorted(np.append(0, line_ends)[first_lines][owners] + within, side="right")
    return np.minimum(found - first_lines[owners], counts[owners] - 1)


def _letters_so_far(texts: pl.Series) -> Ints:
    content = np.frombuffer(texts.str.join("").item().encode(), dtype=np.uint8)
    return np.flatnonzero(IS_LETTER.take(content)).searchsorted(texts.str.len_bytes().cum_sum().to_numpy())
