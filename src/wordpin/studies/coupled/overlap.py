"""Counts how many of the n-grams around the desired word occur in held-out text (the paper's Table 3)."""

import numpy as np

from wordpin.corpus.encoded import Ints, Sentences, ranges
from wordpin.corpus.ngrams import known_ngrams, ngram_keys


class NgramIndex:
    def __init__(self, reference: Sentences, size: int) -> None:
        self._size = size
        self._keys = np.unique(known_ngrams(reference, size)[0])

    def overlap(self, generated: Sentences, pivots: Ints) -> tuple[Ints, Ints]:
        """Counts, for each sentence, the n-grams that have the desired word inside them and at neither end.

        Returns the numbers that occur in the reference, and the totals.
        """
        first = np.maximum(pivots - self._size + 1, 0)
        last = np.minimum(pivots - 2, generated.lengths - self._size)
        totals = np.maximum(last - first + 1, 0)
        keys = ngram_keys(generated.tokens, ranges(generated.starts + first, totals), self._size)
        owners = np.repeat(np.arange(len(generated)), totals)
        return np.bincount(owners[np.isin(keys, self._keys)], minlength=len(generated)), totals
