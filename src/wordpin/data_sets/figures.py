"""Figures of a data set, each beside the same figure of real held-out sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.data_sets.negation import is_negated
from wordpin.evaluation.diversity import LONG_SPAN, copied_span_lengths, distinct_share
from wordpin.text.marks import is_word

TELLING_TOKENS = 8  # for each value
COMPARED = 2000  # sentences of each side, at most, for variety and copied spans


class Labelled(NamedTuple):
    text: str
    tokens: list[str]  # in small letters
    value: str | None  # of the attribute that the card is about


def balance(sentences: Sequence[Labelled], values: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each value, its share of the labelled sentences, and the share of its own that have a negation."""
    by_value = {value: [each for each in sentences if each.value == value] for value in values}
    labelled = max(sum(map(len, by_value.values())), 1)
    return {
        value: {
            "share": round(len(own) / labelled, 4),
            "negated": round(fmean([is_negated(each.tokens) for each in own] or [0]), 4),
        }
        for value, own in by_value.items()
    }


def variety(sentences: Sequence[Labelled], index: TextIndex, vocabulary: Vocabulary) -> dict[str, float]:
    """Give both sides as many sentences, since a larger set repeats itself more."""
    tokens = [each.tokens for each in sentences]
    spans = copied_span_lengths(map(vocabulary.encode, tokens), index)
    return {
        "sentences": len(tokens),
        "length": round(fmean(map(len, tokens)), 1),
        **{f"distinct_{size}": round(distinct_share(tokens, size), 4) for size in (1, 2)},
        "long_copied_spans": round(fmean(spans >= LONG_SPAN), 4),
    }


def contrast(pinned: Sequence[str], labels: Sequence[str | None], values: Sequence[str]) -> dict[str, float]:
    found = defaultdict(set)
    for word, value in zip(pinned, labels, strict=True):
        found[word].add(value)
    return {"words": len(found), "under_every_label": round(fmean(own >= set(values) for own in found.values()), 4)}


def telling_tokens(sentences: Sequence[Labelled], values: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """For each value, the tokens that best predict it, with the shares of its sentences and the others' that have them.

    They are ranked by the z-score of their log odds ratio, so that a token which came twice does not lead.
    """
    holders = {value: Counter[str]() for value in values}
    for each in sentences:
        if each.value in holders:
            holders[each.value].update(set(filter(is_word, each.tokens)))
    sizes, everywhere = Counter(each.value for each in sentences), sum(holders.values(), Counter[str]())
    found = {}
    for value, own in holders.items():
        size, others = sizes[value], sum(sizes[other] for other in values if other != value)
        scores = {token: _z_score(count, size, everywhere[token] - count, others) for token, count in own.items()}
        found[value] = [
            {
                "token": token,
                "share": round(own[token] / size, 4),
                "share_elsewhere": round((everywhere[token] - own[token]) / max(others, 1), 4),
            }
            for token in sorted(scores, key=lambda token: (-scores[token], token))[:TELLING_TOKENS]
            if scores[token] > 0
        ]
    return found


def _z_score(here: int, size: int, elsewhere: int, others: int) -> float:
    cells = [count + 0.5 for count in (here, size - here, elsewhere, others - elsewhere)]
    return math.log(cells[0] * cells[3] / (cells[1] * cells[2])) / math.sqrt(sum(1 / cell for cell in cells))
