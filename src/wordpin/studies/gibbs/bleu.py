"""Computes the Gibbs paper's BLEU: a sentence's mean, over all references, of unsmoothed single-reference BLEU-4.

A pair scores zero unless it shares a 4-gram, so the references are indexed and only those pairs are scored.
"""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.ngrams import Keys, known_ngrams

ORDER = 4


class _Postings:
    """An inverted index from n-grams of one size to the references that contain them."""

    def __init__(self, references: Sentences, size: int, wanted: Keys) -> None:
        keys, rows = known_ngrams(references, size)
        kept = np.flatnonzero(np.isin(keys, wanted))
        order = kept[np.argsort(keys[kept], kind="stable")]
        self._keys, self._rows = keys[order], rows[order]

    def rows_with(self, key: np.uint64) -> Ints:
        """Returns the sorted rows of the references that contain the n-gram, once for each occurrence."""
        return self._rows[self._keys.searchsorted(key) : self._keys.searchsorted(key, side="right")]

    def clipped_matches(self, keys: Keys, rows: Ints) -> Ints:
        """Returns BLEU's clipped count of matching n-grams between a hypothesis and each of these references."""
        matches = np.zeros(len(rows), dtype=np.int64)
        for key, count in zip(*np.unique(keys, return_counts=True), strict=True):
            holders = self.rows_with(key)
            matches += np.minimum(holders.searchsorted(rows, side="right") - holders.searchsorted(rows), count)
        return matches


def bleu_sums(hypotheses: Sentences, references: Sentences) -> NDArray[np.float64]:
    """Sums each hypothesis's BLEU over all references, with the brevity penalty and without it, [hypotheses, 2]."""
    ngrams = {size: known_ngrams(hypotheses, size) for size in range(1, ORDER + 1)}
    keys, rows = known_ngrams(references, ORDER)
    references = references.take(np.unique(rows[np.isin(keys, ngrams[ORDER][0])]))
    postings = {size: _Postings(references, size, keys) for size, (keys, _) in ngrams.items()}

    sums = np.zeros((len(hypotheses), 2))
    for row, length in enumerate(hypotheses.lengths):
        own = {size: keys[owners == row] for size, (keys, owners) in ngrams.items()}
        if len(own[ORDER]):
            rows = np.unique(np.concatenate([postings[ORDER].rows_with(key) for key in own[ORDER]]))
            precisions = [postings[size].clipped_matches(own[size], rows) / (length - size + 1) for size in own]
            scores = np.prod(precisions, axis=0) ** (1 / ORDER)
            penalties = np.exp(np.minimum(1 - references.lengths[rows] / length, 0))
            sums[row] = (scores * penalties).sum(), scores.sum()
    return sums
