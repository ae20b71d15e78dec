"""Measures whether a data set helps a classifier, by training with and without it and testing on real sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from wordpin.corpus.encoded import Ints
from wordpin.data_sets.figures import Labelled
from wordpin.evaluation.classifiers import logistic_regression, tfidf
from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.inference.hub.judges import SentenceEmbedder

MOST_TESTED, MOST_ADDED = 4000, 10_000
STRENGTHS, FOLDS = (0.1, 0.3, 1, 3, 10, 30), 4  # the values of logistic regression's C that are tried


def usefulness(
    written: Sequence[Labelled],
    real: Sequence[Labelled],
    test: Sequence[Labelled],
    sizes: Sequence[int],
    embedding: SentenceEmbedder | None,
) -> Iterator[dict[str, Any]]:
    """Yields the balanced accuracy with and without the `written` rows, for each number of real sentences in `sizes`.

    The real sentences are taken from the start of `real`. A size is skipped if it has too few of a label.
    """
    sizes = sorted({min(size, len(real)) for size in sizes})
    parts = real[: max(sizes, default=0)], written[:MOST_ADDED], test[:MOST_TESTED]
    if not all(parts):
        return
    sentences = [each for part in parts for each in part]
    labels = np.array([each.value for each in sentences])
    real_rows, added, tested = np.split(np.arange(len(sentences)), np.cumsum(list(map(len, parts[:2]))))
    if embedding:
        features = embedding.of([each.text for each in sentences])
    else:
        tokens = [each.tokens for each in sentences]
        features = tfidf().fit(tokens[: -len(tested)]).transform(tokens)
    for size in sizes:
        counts = Counter(labels[:size])
        if len(counts) < 2 or min(counts.values()) < FOLDS:
            continue
        without, with_it = (
            _tuned_classifier(features, labels, real_rows[:size], rows).predict(features[tested]) == labels[tested]
            for rows in (added[:0], added)
        )
        weights = compute_sample_weight("balanced", labels[tested])
        yield {
            "real_sentences": size,
            "added": len(added),
            "tested": len(tested),
            "without": round(float(np.average(without, weights=weights)), 4),
            "with": round(float(np.average(with_it, weights=weights)), 4),
            # The interval is paired: both classifiers are scored on the same resampled test sentences.
            **figures("gain", bootstrap_ratio((1.0 * with_it - without) * weights, weights)),
        }


def _tuned_classifier(features: Any, labels: NDArray[Any], real: Ints, added: Ints) -> Any:
    """Trains on the real and the added rows, with the regularisation that cross-validation chooses.

    Only real sentences are validated on, since generated ones are easier to classify.
    """

    def fitted(strength: float, rows: Ints) -> Any:
        rows = np.concatenate([rows, added])
        return logistic_regression(strength).fit(features[rows], labels[rows])

    def loss(strength: float) -> float:
        total = 0.0
        for kept, held in StratifiedKFold(FOLDS).split(real, labels[real]):
            model, truth = fitted(strength, real[kept]), labels[real[held]]
            weights = compute_sample_weight("balanced", truth)
            total += log_loss(
                truth, model.predict_proba(features[real[held]]), sample_weight=weights, labels=model.classes_
            )
        return total

    return fitted(min(STRENGTHS, key=loss), real)
