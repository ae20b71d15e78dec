"""Chooses the sentences of a warm start, and limits how far it moves the weights.

It trains mostly on new sentences, and prefers those with a word whose frequency has risen since the last model.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.settings import WarmStart
from wordpin.generation.writers.texts import Texts

# At most one in so many new sentences is chosen, so that a small text is not memorised with its mistakes.
NEW_POOL, NOVEL_POOL = 4, 2
RISE = 3  # a word has risen if its share is so many times what it was
NOVEL_SHARE = 0.8  # the largest share of the chosen new sentences that have such a word
# The share of the change in the weights that is kept. This forgets less than a lower learning rate would.
CHANGE_KEPT = 0.6


@dataclass(frozen=True)
class Ancestor:
    """The earlier model that a warm start continues from."""

    line: list[str]  # its digest, and those of its own ancestors
    weights: dict[str, Tensor]
    word_counts: dict[str, int]
    taught: NDArray[np.uint64]  # the ids of the sentences that its adapters hold
    is_taught: NDArray[np.bool_]  # the same, for each row of today's encoded train split
    is_old: NDArray[np.bool_]  # and whether its own train split had that row


def warm_parts(texts: Texts, ancestor: Ancestor, warm: WarmStart, risen: frozenset[str]) -> list[tuple[Ints, int]]:
    """Returns the rows and the quota of three groups: new sentences with a risen word, other new ones, and old ones."""
    is_new = ~ancestor.is_old[texts.rows]
    # A first word has a capital, and would be learned as a name.
    is_novel = is_new & [not risen.isdisjoint(tokens[1:]) for tokens in texts.tokens]
    is_other = is_new & ~is_novel
    new = min(math.ceil(warm.new_share * warm.sentences), math.ceil(is_new.sum() / NEW_POOL))
    novel = min(int(NOVEL_SHARE * new), int(is_novel.sum()) // NOVEL_POOL)
    novel = max(novel, new - int(is_other.sum()))
    old, fresh = max(round(new / warm.new_share) - new, 1), ~is_new & ~ancestor.is_taught[texts.rows]
    parts = (is_novel, novel), (is_other, new - novel), (fresh if fresh.sum() >= old else ~is_new, old)
    return [(np.flatnonzero(rows), min(count, int(rows.sum()))) for rows, count in parts]


def blended(trained: dict[str, Tensor], ancestor: dict[str, Tensor]) -> dict[str, Tensor]:
    """Interpolates between the ancestor's weights and the trained ones."""
    return {name: ancestor[name].to(weight).lerp(weight, CHANGE_KEPT) for name, weight in trained.items()}


def risen_words(before: dict[str, int], now: Vocabulary) -> frozenset[str]:
    """Returns the words, other than names, whose share of the corpus is at least `RISE` times what it was.

    A word that `before` lacks gets the lowest count of any word in either vocabulary.
    """
    growth, least = sum(now.counts) / sum(before.values()), min(filter(None, [*before.values(), *now.counts]))
    return frozenset(
        word
        for word, count in zip(now.words, now.counts, strict=True)
        if word.isalpha() and now.usual_case(word) == word and count >= RISE * growth * before.get(word, least)
    )
