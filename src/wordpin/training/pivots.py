"""Drawing the desired word of each sentence. Its position, counted from 1, is called the pivot."""

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import UNK


def training_pivots(sentences: Sentences, seed: int, epoch: int) -> Ints:
    return _draw(sentences, np.random.default_rng([1, seed, epoch]))


def fixed_pivots(sentences: Sentences) -> Ints:
    """The same for every variant and seed, so that their scores can be compared sentence by sentence."""
    return _draw(sentences, np.random.default_rng(2))


def pivot_words(sentences: Sentences, pivots: Ints) -> Ints:
    return sentences.tokens[sentences.starts + pivots - 1]


def pivot_chances(sentences: Sentences) -> NDArray[np.float64]:
    """For each token, the probability that it is drawn as its sentence's desired word."""
    known = sentences.tokens != UNK
    return known / np.add.reduceat(known, sentences.starts)[sentences.owners]


def _draw(sentences: Sentences, generator: np.random.Generator) -> Ints:
    known = sentences.tokens != UNK
    counts = np.add.reduceat(known, sentences.starts)
    chosen = np.cumsum(counts) - counts + (generator.random(len(counts)) * counts).astype(np.int64)
    return np.flatnonzero(known)[chosen] - sentences.starts + 1
