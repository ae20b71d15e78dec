"""Draws words to pin under a label. Each value gets the words of its own real text."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints
from wordpin.corpus.label_words import LabelWords
from wordpin.corpus.vocabulary import Vocabulary, content_words

FREQUENCY_EXPONENT = 0.7  # flattens the words' frequencies, so that rare words come up too
SHARED = 0.5  # two values share a word if its rate in each is at least this share of its rate in the other
TELLING = 3  # even a very common word is pinned for a value in which it has so many times its mean rate
ASSUMED_NEGATED = 0.1  # the share of negated sentences, without counts


class Pins:
    """Values are given by their index. Without `counts`, every value has all of the corpus's words."""

    def __init__(
        self, vocabulary: Vocabulary, counts: LabelWords | None, values: int, is_fit: Callable[[str], bool]
    ) -> None:
        self._vocabulary, self._counts, self._values = vocabulary, counts, values
        self._is_fit = np.array([word.isalpha() and is_fit(word) for word in vocabulary.words], dtype=bool)
        self._is_content = np.zeros(len(vocabulary), dtype=bool)
        self._is_content[
            vocabulary.known(content_words(dict(zip(vocabulary.words, vocabulary.counts, strict=True))))
        ] = True
        self._choices = cache(self._choices_for)

    @property
    def has_words(self) -> bool:
        return bool((self._is_fit & self._is_content).any())

    def drawn(self, value: int, random: np.random.Generator) -> str:
        words, totals = self._choices(value if self._counts else 0)
        return self._vocabulary.words[words[totals.searchsorted(random.random() * totals[-1])]]

    def sharing(self, word: str, value: int | None = None) -> list[int]:
        """Returns the values that use a word about as often as `value` does, or else as its commonest value does."""
        if not self._counts or word not in self._vocabulary.ids:
            return list(range(self._values))
        rates = self._counts.rates_of(self._vocabulary.ids[word])
        own = rates.max() if value is None else rates[value]
        return np.flatnonzero(np.minimum(rates, own) >= SHARED * np.maximum(rates, own)).tolist()

    def negated_share(self, value: int) -> float:
        """Returns the share of the value's real sentences that have a negation."""
        return float(self._counts.negated_shares[value]) if self._counts else ASSUMED_NEGATED

    def _choices_for(self, value: int) -> tuple[Ints, NDArray[np.float64]]:
        """Returns the words to draw from, and their cumulative weights."""
        words = np.flatnonzero(self._is_fit & self._is_content)
        counts = np.array(self._vocabulary.counts)[words]
        if self._counts:
            own, sentences = self._counts.words_of(value)
            is_kept = self._is_fit[own]
            for at in np.flatnonzero(is_kept & ~self._is_content[own]):
                rates = self._counts.rates_of(own[at])
                is_kept[at] = rates[value] >= TELLING * rates.mean()
            if is_kept.any():
                words, counts = own[is_kept], sentences[is_kept]
        return words, np.cumsum(counts**FREQUENCY_EXPONENT)
