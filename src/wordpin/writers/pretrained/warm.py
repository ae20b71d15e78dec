"""Which sentences a warm start learns from: mostly new ones, and first those about something new."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.writers.pretrained.settings import WarmStart
from wordpin.writers.texts import Texts

NEW_POOL = 4  # new sentences for each that is chosen, at least: a little text must not be learned whole, slips and all
RISE, NOVEL_SHARE = 3, 0.6  # a word has risen if its share is so many times what it was. Its sentences come first


@dataclass(frozen=True)
class Ancestor:
    """What a warm start takes over."""

    line: list[str]  # its digest, and those of its own ancestors
    weights: dict[str, Tensor]
    word_counts: dict[str, int]
    taught: NDArray[np.uint64]  # the ids of the sentences that its adapters hold
    is_taught: NDArray[np.bool_]  # the same, for each row of today's encoded train split
    is_old: NDArray[np.bool_]  # and whether its own train split had that row


def warm_parts(texts: Texts, ancestor: Ancestor, warm: WarmStart, vocabulary: Vocabulary) -> list[tuple[Ints, int]]:
    """New sentences with a word that has risen, other new ones, and old ones: which, and how many."""
    risen, is_new = _risen_words(ancestor.word_counts, vocabulary), ~ancestor.is_old[texts.rows]
    is_novel = is_new & [not risen.isdisjoint(map(str.lower, tokens)) for tokens in texts.tokens]
    new = min(math.ceil(warm.new_share * warm.sentences), math.ceil(is_new.sum() / NEW_POOL))
    novel = max(min(int(NOVEL_SHARE * new), int(is_novel.sum()) // NEW_POOL), new - int((is_new & ~is_novel).sum()))
    old, fresh = max(round(new / warm.new_share) - new, 1), ~is_new & ~ancestor.is_taught[texts.rows]
    parts = (is_novel, novel), (is_new & ~is_novel, new - novel), (fresh if fresh.sum() >= old else ~is_new, old)
    return [(np.flatnonzero(rows), min(count, int(rows.sum()))) for rows, count in parts]


def _risen_words(before: dict[str, int], now: Vocabulary) -> set[str]:
    """A word that was too rare to be counted is taken to have been as rare as the rarest."""
    growth, least = sum(now.counts) / sum(before.values()), min(filter(None, [*before.values(), *now.counts]))
    counts = zip(now.words, now.counts, strict=True)
    return {word for word, count in counts if word.isalpha() and count >= RISE * growth * before.get(word, least)}
