"""How many of the n-grams around the desired word occur in held-out text (the paper's Table 3)."""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences, ranges
from wordpin.corpus.vocabulary import UNK


def ngram_keys(tokens: Ints, starts: Ints, size: int) -> NDArray[np.uint64]:
    """A 64-bit polynomial hash of the n-gram at each start."""
    keys = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(size):
        keys = (keys + tokens[starts + offset].astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return keys


def ngram_starts(sentences: Sentences, size: int) -> Ints:
    return ranges(sentences.starts, np.maximum(sentences.lengths - size + 1, 0))


class NgramIndex:
    """An n-gram with <unk> in it is never found: two unknown words are rarely the same word."""

    def __init__(self, reference: Sentences, size: int) -> None:
        self._size = size
        starts = ngram_starts(reference, size)
        for offset in range(size):
            starts = starts[reference.tokens[starts + offset] != UNK]
        self._keys = np.unique(ngram_keys(reference.tokens, starts, size))

    def overlap(self, generated: Sentences, pivots: Ints) -> tuple[Ints, Ints]:
        """For each sentence, its n-grams that are found, and all that have the word at neither end."""
        first = np.maximum(pivots - self._size + 1, 0)
        last = np.minimum(pivots - 2, generated.lengths - self._size)
        totals = np.maximum(last - first + 1, 0)
        keys = ngram_keys(generated.tokens, ranges(generated.starts + first, totals), self._size)
        owners = np.repeat(np.arange(len(generated)), totals)
        return np.bincount(owners[np.isin(keys, self._keys)], minlength=len(generated)), totals
