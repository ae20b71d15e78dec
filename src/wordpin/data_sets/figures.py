"""Computes the figures on a data set's card. Each is computed for the data set and for real held-out sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.diversity import LONG_SPAN, copied_span_lengths, distinct_share
from wordpin.text.marks import is_word
from wordpin.text.negation import is_negated

PREDICTIVE_TOKENS = 8  # for each value
COMPARED = 2000  # at most this many written and real sentences are compared for variety and copying


class Labelled(NamedTuple):
    text: str
    tokens: list[str]  # in lower case
    value: str | None  # its label for the attribute that the card is about


def balance(sentences: Sequence[Labelled], values: Sequence[str]) -> dict[str, dict[str, float]]:
    """Returns, for each label, its share of the labelled sentences and the share of its sentences that are negated."""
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
    """Returns length, distinct n-grams and copying. Compare only sets of one size, since larger ones repeat more."""
    tokens = [each.tokens for each in sentences]
    spans = copied_span_lengths(map(vocabulary.encode, tokens), index)
    return {
        "sentences": len(tokens),
        "length": round(fmean(map(len, tokens)), 1),
        **{f"distinct_{size}": round(distinct_share(tokens, size), 4) for size in (1, 2)},
        "long_copied_spans": round(fmean(spans >= LONG_SPAN), 4),
    }


def contrast(pinned: Sequence[str], labels: Sequence[str | None]) -> dict[str, float]:
    """Returns the number of pinned words, and the share of them that occur under several labels."""
    found = defaultdict(set)
    for word, value in zip(pinned, labels, strict=True):
        found[word].add(value)
    return {"words": len(found), "contrasted": round(fmean(len(own) > 1 for own in found.values()), 4)}


def predictive_tokens(sentences: Sequence[Labelled], values: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Returns the tokens that best predict each label, with their shares of its sentences and of the others.

    They are ranked by the z-score of their log odds ratio, so that a token that occurs only twice does not lead.
    """
    sentence_counts = {value: Counter[str]() for value in values}
    for each in sentences:
        if each.value in sentence_counts:
            sentence_counts[each.value].update(set(filter(is_word, each.tokens)))
    sizes, everywhere = Counter(each.value for each in sentences), sum(sentence_counts.values(), Counter[str]())
    found = {}
    for value, own in sentence_counts.items():
        size, others = sizes[value], sum(sizes[other] for other in values if other != value)
        scores = {token: _z_score(count, size, everywhere[token] - count, others) for token, count in own.items()}
        found[value] = [
            {
                "token": token,
                "share": round(own[token] / size, 4),
                "share_elsewhere": round((everywhere[token] - own[token]) / max(others, 1), 4),
            }
            for token in sorted(scores, key=lambda token: (-scores[token], token))[:PREDICTIVE_TOKENS]
            if scores[token] > 0
        ]
    return found


def _z_score(here: int, size: int, elsewhere: int, others: int) -> float:
    cells = [count + 0.5 for count in (here, size - here, elsewhere, others - elsewhere)]
    return math.log(cells[0] * cells[3] / (cells[1] * cells[2])) / math.sqrt(sum(1 / cell for cell in cells))
