"""Steers drafts towards a label while they are written, by naive Bayes on their words.

The classifier can only read a finished draft. This costs no pass of any model, and lets a labelled request be pruned.
"""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache

from wordpin.generation.constraints.base import ModelInfo
from wordpin.generation.writers.pretrained.subwords import Subwords

STRONGEST = 2.0  # the limit on one word's log odds
CACHED = 1024  # sets of labels


class LabelGuidance:
    def __init__(self, info: ModelInfo, subwords: Subwords) -> None:
        self._info, self._subwords = info, subwords
        self._cached = lru_cache(CACHED)(self._log_odds)

    def of(self, labels: Mapping[str, str]) -> Mapping[int, float]:
        """Returns the evidence for these labels, as log odds, of each subword token that is a word of the corpus."""
        return self._cached(tuple(labels.items()))

    def strength(self, labels: Mapping[str, str]) -> float:
        """Returns 1 for two values, and less for more. Their words are so telling that drafts would pile them up."""
        return math.log2(max([2, *(len(self._info.attributes[name]) for name in labels)])) ** -0.5

    @cached_property
    def _tokens(self) -> dict[int, int]:
        """Maps a subword token to the id of the word that it spells."""
        words = {index: word for index, word in enumerate(self._info.vocabulary.words) if word.isalpha()}
        spelt = self._subwords.encode([f" {form}" for word in words.values() for form in (word, word.title())])
        return {
            own[0]: index
            for own, index in zip(spelt, (at for at in words for _ in range(2)), strict=True)
            if len(own) == 1
        }

    def _log_odds(self, labels: tuple[tuple[str, str], ...]) -> dict[int, float]:
        found = dict[int, float]()
        for attribute, value in labels:
            if counts := self._info.label_words.get(attribute):
                odds = (
                    counts.log_odds(self._info.attributes[attribute].index(value)).clip(-STRONGEST, STRONGEST).tolist()
                )
                found |= {
                    token: found.get(token, 0) + odds[word] for token, word in self._tokens.items() if word < len(odds)
                }
        return found
