"""Measures whether a data set helps a classifier, by training with and without it and testing on real sentences."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

from wordpin.corpus.encoded import Ints
from wordpin.data_sets.figures import Labelled
from wordpin.evaluation.classifiers import logistic_regression, tfidf
from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.inference.hub.judges import SentenceEmbedder
from wordpin.inference.labels.fitting import ENOUGH_HELD_OUT, FOLDS, folds_of

MOST_TESTED, MOST_ADDED = 4000, 10_000
STRENGTHS = (0.3, 1, 3, 10, 30, 100)  # the values of logistic regression's C that are tried


def usefulness(
    written: Sequence[Labelled],
    real: Sequence[Labelled],
    unlabelled: Sequence[Labelled],
    test: Sequence[Labelled],
    sizes: Sequence[int],
    embedding: SentenceEmbedder | None,
) -> Iterator[dict[str, Any]]:
    """Yields the balanced accuracy with and without the `written` rows, for each number of real sentences in `sizes`.

    The real sentences are taken from the start of `real`. A size is skipped if most labels have too few. Two cheap
    rivals are measured too: as many copies of the real sentences, and other real text that the classifier has labelled
    itself. That is `unlabelled`, and the rest of `real` without its labels.
    """
    sizes = sorted({min(size, len(real)) for size in sizes})
    known = real[: max(sizes, default=0) + MOST_ADDED]
    parts = known, unlabelled[:MOST_ADDED], written[:MOST_ADDED], test[:MOST_TESTED]
    if not (sizes and real and written and test):
        return
    sentences = [each for part in parts for each in part]
    labels = np.array([each.value or "" for each in sentences])
    real_rows, spare, added, tested = np.split(np.arange(len(sentences)), np.cumsum(list(map(len, parts[:-1]))))
    if embedding:
        features = embedding.of([each.text for each in sentences])
    else:
        tokens = [each.tokens for each in sentences]
        features = tfidf().fit(tokens[: -len(tested)]).transform(tokens)
    weights = compute_sample_weight("balanced", labels[tested])

    def right(classifier: Any) -> NDArray[np.float64]:
        return 1.0 * (classifier.predict(features[tested]) == labels[tested])

    for size in sizes:
        own, counts = real_rows[:size], Counter(labels[:size])
        if len(counts) < 2 or median(counts.values()) < FOLDS:
            continue
        plain = _tuned_classifier(features, labels, own, added[:0])
        rivals = {
            "gain": _tuned_classifier(features, labels, own, added),
            "copies_gain": _tuned_classifier(features, labels, own, _copies(own, labels, added)),
        }
        if len(others := np.concatenate([spare, real_rows[size:]])[:MOST_ADDED]):
            rows, guessed = (
                np.concatenate([own, others]),
                np.concatenate([labels[own], plain.predict(features[others])]),
            )
            rivals["self_labelled_gain"] = logistic_regression(plain.C).fit(features[rows], guessed)
        without = right(plain)
        found: dict[str, Any] = {
            "real_sentences": size,
            "added": len(added),
            "self_labelled": len(others),
            "tested": len(tested),
        }
        for name, hits in {"without": without, "with": right(rivals["gain"])}.items():
            found[name] = round(float(np.average(hits, weights=weights)), 4)
        for name, rival in rivals.items():
            # The interval is paired: both classifiers are scored on the same resampled test sentences.
            found |= figures(name, bootstrap_ratio((right(rival) - without) * weights, weights))
        yield found


def _copies(real: Ints, labels: NDArray[Any], added: Ints) -> Ints:
    """Returns real rows in place of the added ones, with as many of each value."""
    counts = Counter(labels[added])
    return np.concatenate([np.resize(real[labels[real] == value], counts[value]) for value in np.unique(labels[real])])


def _tuned_classifier(features: Any, labels: NDArray[Any], real: Ints, added: Ints) -> Any:
    """Trains on the real and the added rows, with the regularisation that cross-validation chooses.

    Only real sentences are validated on, since generated ones are easier to classify.
    """
    _, values, counts = np.unique(labels[real], return_inverse=True, return_counts=True)
    folds = np.where(
        counts[values] > 1, folds_of(values, real.astype(np.uint64)), -1
    )  # a lone example is never held out
    tried = [real[folds == fold] for fold in range(FOLDS)][: math.ceil(ENOUGH_HELD_OUT * FOLDS / len(real))]

    def fitted(strength: float, held: Ints) -> Any:
        rows = np.concatenate([real, added])
        rows = rows[~np.isin(rows, held)]  # with any copies of the held-out ones
        return logistic_regression(strength).fit(features[rows], labels[rows])

    def loss(strength: float) -> float:
        total = 0.0
        for held in tried:
            model, weights = fitted(strength, held), compute_sample_weight("balanced", labels[held])
            total += log_loss(
                labels[held], model.predict_proba(features[held]), sample_weight=weights, labels=model.classes_
            )
        return total

    return fitted(min(STRENGTHS, key=loss), real[:0])
