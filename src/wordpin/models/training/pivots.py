"""Draws each sentence's *desired word*, from which a model writes outwards. Its position, from 1, is the *pivot*."""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import UNK

ROWS_AT_ONCE = 50_000  # so that memory does not grow with the corpus


def training_pivots(sentences: Sentences, seed: int, epoch: int) -> Ints:
    """Returns each sentence's pivot for this epoch: the position, from 1, from which the model writes outwards.

    It is drawn uniformly among the words that are not <unk>.
    """
    return _draw(sentences, np.random.default_rng([1, seed, epoch]))


def fixed_pivots(sentences: Sentences) -> Ints:
    """Draws the same pivots for every variant and seed, so that their scores can be compared sentence by sentence."""
    return _draw(sentences, np.random.default_rng(2))


def pivot_words(sentences: Sentences, pivots: Ints) -> Ints:
    return sentences.tokens[sentences.starts + pivots - 1]


def pivot_chances(sentences: Sentences) -> NDArray[np.float64]:
    """Returns, for each token, the probability that it is drawn as its sentence's desired word."""
    known = sentences.tokens != UNK
    return known / np.add.reduceat(known, sentences.starts)[sentences.owners]


def _draw(sentences: Sentences, generator: np.random.Generator) -> Ints:
    pivots = np.empty(len(sentences), dtype=np.int64)
    for first in range(0, len(sentences), ROWS_AT_ONCE):
        rows = np.arange(first, min(first + ROWS_AT_ONCE, len(sentences)))
        part = sentences.take(rows)
        known = part.tokens != UNK
        counts = np.add.reduceat(known, part.starts)
        chosen = np.cumsum(counts) - counts + (generator.random(len(counts)) * counts).astype(np.int64)
        pivots[rows] = np.flatnonzero(known)[chosen] - part.starts + 1
    return pivots
