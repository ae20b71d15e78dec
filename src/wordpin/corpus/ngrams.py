"""Hashes the n-grams of encoded sentences to 64-bit keys, so that they can be sorted and searched as arrays."""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences, ranges
from wordpin.corpus.vocabulary import UNK

Keys = NDArray[np.uint64]


def ngram_keys(tokens: Ints, starts: Ints, size: int) -> Keys:
    keys = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(size):
        keys = (keys + tokens[starts + offset].astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return keys


def known_ngrams(sentences: Sentences, size: int) -> tuple[Keys, Ints]:
    """Returns the key of each n-gram, and the row of its sentence.

    N-grams with <unk> are left out, since two unknown words are rarely the same word.
    """
    counts = np.maximum(sentences.lengths - size + 1, 0)
    starts, rows = ranges(sentences.starts, counts), np.repeat(np.arange(len(sentences)), counts)
    unknown_before = np.append(0, np.cumsum(sentences.tokens == UNK))
    known = unknown_before[starts + size] == unknown_before[starts]
    return ngram_keys(sentences.tokens, starts[known], size), rows[known]
