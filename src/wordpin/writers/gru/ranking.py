"""Which drafts read best.

Likelihood alone prefers short sentences of common words. So a word's surprise is taken net of part of its rarity,
trigrams that the corpus never had count against a draft, and scores are put on one scale for every length.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import SOS
from wordpin.sampling.components import Floats
from wordpin.writers.gru.encoded import Phrase, phrases
from wordpin.writers.gru.layout import FREE
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.statistics import CorpusStatistics

# In nats. Set on dev; docs/generator.md has the method.
RARITY_CREDIT = 0.65
UNSEEN_TRIGRAM, UNSEEN_ENDING = 0.6, 2.0
REPEATED_WORD = 7.0
LABEL_WEIGHT = 4.0
SHARED_PAIR = 1.0
SAME_PLACE = 0.3
FUNCTION_WORDS = 12  # the commonest tokens, which may come twice


class Draft(NamedTuple):
    words: list[int]
    layout: list[int]
    row: int  # among its round's drafts
    score: float
    labels: dict[str, float]


def quality(
    writer: WriterNetwork, statistics: CorpusStatistics, counts: Floats, drafts: Sentences, labels: dict[str, Floats]
) -> Floats:
    """Higher is better. Only differences within one call mean anything."""
    leftwards, rightwards = writer(replace(drafts, labels={}), drafts.lengths, drafts.lengths[:0])
    rarity = np.add.reduceat(np.log(counts.sum() / counts[drafts.tokens]), drafts.starts)
    repeats = np.array([sum(n - 1 for w, n in Counter(words).items() if w >= FUNCTION_WORDS) for words in drafts])
    totals = RARITY_CREDIT * rarity - (leftwards + rightwards).numpy() / 2
    # A length that is given can make a draft stop in mid-phrase.
    costs = np.where(drafts.positions >= drafts.lengths[drafts.owners] - 1, UNSEEN_ENDING, UNSEEN_TRIGRAM)
    totals -= np.add.reduceat(costs * statistics.unseen_trigrams(drafts), drafts.starts) + REPEATED_WORD * repeats
    # A sum's spread grows with the root of its length. Dividing by the length would let only short drafts stand out.
    scores = (totals - drafts.lengths * totals.sum() / drafts.lengths.sum()) / np.sqrt(drafts.lengths)
    return scores + LABEL_WEIGHT * sum(np.log(probabilities + 1e-9) for probabilities in labels.values())


class _Traits(NamedTuple):
    pairs: set[Phrase]
    first_pin: tuple[int, int] | None  # its place and word


class Shortlist:
    """Takes the best drafts one by one, marking down those that echo what it took lately."""

    MEMORY = 20

    def __init__(self) -> None:
        self._taken: list[_Traits] = []

    @property
    def taken(self) -> int:
        return len(self._taken)

    def take(self, drafts: list[Draft], count: int) -> Iterator[Draft]:
        waiting = [(draft, _traits_of(draft)) for draft in drafts]
        for _ in range(min(count, len(waiting))):
            recent = self._taken[-self.MEMORY :]
            pairs = {pair for traits in recent for pair in traits.pairs}
            pins = Counter(traits.first_pin for traits in recent[-count:])
            scores = [
                draft.score - SHARED_PAIR * len(pairs & traits.pairs) - SAME_PLACE * pins[traits.first_pin]
                for draft, traits in waiting
            ]
            best, traits = waiting.pop(scores.index(max(scores)))
            self._taken.append(traits)
            yield best


def _traits_of(draft: Draft) -> _Traits:
    pins = ((place, word) for place, word in enumerate(draft.layout) if word != FREE)
    return _Traits(set(phrases([SOS, *draft.words], 2)), next(pins, None))
