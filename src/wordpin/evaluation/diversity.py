"""Measures how much a set of sentences repeats itself, and how much it copies from the training text."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.text.tokens import phrases

LONG_SPAN = 7  # a copied span of this many tokens counts as long

Sentence = Sequence[Hashable]


def distinct_share(sentences: Sequence[Sentence], size: int) -> float:
    """Returns distinct-n: the number of distinct n-grams of this size, divided by the number of all of them."""
    ngrams = [ngram for sentence in sentences for ngram in phrases(sentence, size)]
    return len(set(ngrams)) / max(len(ngrams), 1)


def self_bleu(sentences: Sequence[Sentence]) -> NDArray[np.float64]:
    """Returns each sentence's unsmoothed BLEU-4, without a brevity penalty, with all the others as its references."""
    precisions = np.zeros((len(sentences), 4))
    for size in range(1, 5):
        counts = [Counter(phrases(sentence, size)) for sentence in sentences]
        holders = Counter((ngram, nth) for own in counts for ngram, count in own.items() for nth in range(count))
        for row, own in enumerate(counts):
            matches = sum(holders[ngram, nth] > 1 for ngram, count in own.items() for nth in range(count))
            precisions[row, size - 1] = matches / max(own.total(), 1)
    return np.array([math.prod(row) ** 0.25 for row in precisions])


def copied_span_lengths(sentences: Iterable[list[int]], index: TextIndex) -> Ints:
    """Returns, for each sentence, the length of its longest run of tokens that also occurs in the indexed text."""
    return np.array([span.length if (span := index.longest_span(words)) else 0 for words in sentences])


def copied(generated: Sentences, train: Sentences) -> NDArray[np.bool_]:
    """Returns whether each generated sentence is identical to a training sentence."""

    # Only the few training sentences that match in length and in the sum of their token ids are compared in full.
    def signatures(sentences: Sentences) -> NDArray[np.int64]:
        return np.add.reduceat(sentences.tokens, sentences.starts) * 256 + sentences.lengths

    suspects = set(map(tuple, train.take(np.flatnonzero(np.isin(signatures(train), signatures(generated))))))
    return np.array([tuple(sentence) in suspects for sentence in generated])
