"""Estimates p(position | word), so that variants with and without position embeddings can be compared.

A variant with them is given the desired word's position, while the others have to predict it.
"""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.training.pivots import fixed_pivots, pivot_chances, pivot_words

PRIOR_WEIGHTS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


class PositionPrior:
    """Counts each word's positions in train, and smooths them towards those of all words by a weight tuned on dev."""

    def __init__(self, train: Sentences, dev: Sentences, vocabulary_size: int, max_tokens: int) -> None:
        self._counts = np.zeros((vocabulary_size, max_tokens))
        np.add.at(self._counts, (train.tokens, train.positions - 1), pivot_chances(train))
        self._totals = self._counts.sum(1)
        overall = self._counts.sum(0) + 1 / max_tokens
        self._overall = overall / overall.sum()
        pivots = fixed_pivots(dev)
        words = pivot_words(dev, pivots)
        self._weight = min(PRIOR_WEIGHTS, key=lambda weight: self._nll(words, pivots, weight).sum())

    def nll(self, words: Ints, positions: Ints) -> NDArray[np.float64]:
        return self._nll(words, positions, self._weight)

    def _nll(self, words: Ints, positions: Ints, weight: float) -> NDArray[np.float64]:
        smoothed = self._counts[words, positions - 1] + weight * self._overall[positions - 1]
        return -np.log(smoothed / (self._totals[words] + weight))
