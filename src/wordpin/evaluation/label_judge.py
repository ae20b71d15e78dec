"""Checks that generated sentences have the requested label, by a classifier that had no part in writing them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.classifiers import logistic_regression, tfidf
from wordpin.tables import Table

TRAINED_ON, TESTED_ON = 50_000, 5000  # sentences
LARGEST_FIT = 1_000_000  # sentences times values, which bounds the judge's time and memory
MOST_FOR_REGRESSION = 100  # values. With more, the judge is naive Bayes
MOST_SHOWN = 100  # values in a table
NOTE = (
    "The worst values come first. Precision is the share of a value's written sentences that a classifier of word "
    "counts, which had no part in the writing, reads as that value. It is fallible, so the same figure for real "
    "sentences stands beside it. {}"
)

Examples = Sequence[tuple[list[str], str]]  # each sentence's lower-case tokens, and its value
ByValue = dict[str, dict[str, Any]]


def examples_of(split: Sentences, attribute: str, values: list[str], vocabulary: Vocabulary) -> Examples:
    own = split.take(np.flatnonzero(split.labels[attribute] != NO_LABEL)[: 4 * TRAINED_ON])
    return [(vocabulary.decode(ids), values[label]) for ids, label in zip(own, own.labels[attribute], strict=True)]


def scores_by_value(written: Examples, asked: Mapping[str, int], train: Examples, held_out: Examples) -> ByValue:
    """Returns the yield and precision of each value in `asked`, which says how many sentences it could have had.

    The worst comes first. The judge is trained on `train`. A figure is None if there is nothing to measure it on.
    """
    judge = _judge(train)

    def agreement(examples: Examples) -> dict[str, float]:
        if not judge or not examples:
            return {}
        tokens, values = zip(*examples, strict=True)
        right = Counter(value for value, found in zip(values, judge.predict(tokens), strict=True) if value == found)
        return {value: round(right[value] / count, 4) for value, count in Counter(values).items()}

    precision, real, counts = (
        agreement(written),
        agreement(held_out[:TESTED_ON]),
        Counter(value for _, value in written),
    )
    scores: ByValue = {
        value: {
            "sentences": counts[value],
            "yield": round(counts[value] / count, 4),
            "precision": precision.get(value),
            "real_precision": real.get(value),
        }
        for value, count in asked.items()
        if count
    }
    return dict(sorted(scores.items(), key=lambda item: item[1]["yield"] * (item[1]["precision"] or 0)))


def _judge(train: Examples) -> Any:
    """Trains on a bounded number of sentences of each value. Returns None if fewer than two values have any."""
    values, seen = len({value for _, value in train}), Counter[str]()
    if values < 2:
        return None
    vectoriser, model, size = tfidf(), logistic_regression(10), min(TRAINED_ON, LARGEST_FIT // values)
    if values > MOST_FOR_REGRESSION:
        vectoriser, model, size = tfidf().set_params(max_features=20_000), ComplementNB(alpha=0.1), TRAINED_ON
    kept = []
    for tokens, value in train:
        seen[value] += 1
        if seen[value] <= size // values:
            kept.append((tokens, value))
    return make_pipeline(vectoriser, model).fit(*zip(*kept, strict=True))


def mean_scores(scores: ByValue) -> dict[str, float]:
    """Returns the means over the values. A value that got no sentence has a label accuracy of 0."""
    real = [own["real_precision"] for own in scores.values() if own["real_precision"] is not None]
    means = {"label_accuracy": [own["precision"] or 0 for own in scores.values()], "real_label_accuracy": real}
    return {name: round(fmean(own), 4) for name, own in means.items() if own}


def value_table(attribute: str, scores: ByValue, about_yield: str) -> Table:
    def share(figure: float | None) -> str:
        return "" if figure is None else f"{figure:.0%}"

    rows = [
        [value, own["sentences"], *(share(own[key]) for key in ("yield", "precision", "real_precision"))]
        for value, own in list(scores.items())[:MOST_SHOWN]
    ]
    shown = f" These are the worst {len(rows)} of {len(scores):,} values." if len(rows) < len(scores) else ""
    header = [attribute, "sentences", "yield", "precision", "on real text"]
    return Table(f"Each value of {attribute}", header, rows, note=NOTE.format(about_yield) + shown)
