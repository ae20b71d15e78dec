"""Whether a data set helps: a classifier is trained on real sentences, with and without it, and tested on real ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from wordpin.data_sets.figures import Labelled
from wordpin.evaluation.intervals import RESAMPLES, figures
from wordpin.inference.hub.judges import SentenceEmbedder

MOST_TESTED, MOST_ADDED = 4000, 10_000
STRENGTHS, FOLDS = (0.1, 0.3, 1, 3, 10, 30), 4  # the values of logistic regression's C that are tried

Rows = NDArray[np.int64]


def usefulness(
    written: Sequence[Labelled],
    real: Sequence[Labelled],
    test: Sequence[Labelled],
    sizes: Sequence[int],
    embedding: SentenceEmbedder | None,
) -> Iterator[dict[str, Any]]:
    """For each number of real sentences. They are taken from the start of `real`."""
    sizes = sorted({min(size, len(real)) for size in sizes})
    parts = real[: max(sizes, default=0)], written[:MOST_ADDED], test[:MOST_TESTED]
    if not all(parts):
        return
    texts, labels = [each.text for part in parts for each in part], np.array([e.value for part in parts for e in part])
    own, added, tested = np.split(np.arange(len(texts)), np.cumsum(list(map(len, parts[:2]))))
    features = embedding.of(texts) if embedding else _counted(texts, len(own) + len(added))
    for size in sizes:
        counts = Counter(labels[:size])
        if len(counts) < 2 or min(counts.values()) < FOLDS:
            continue
        without, with_it = (
            _trained(features, labels, own[:size], rows).predict(features[tested]) == labels[tested]
            for rows in (added[:0], added)
        )
        weights = compute_sample_weight("balanced", labels[tested])
        yield {
            "real_sentences": size,
            "added": len(added),
            "tested": len(tested),
            "without": round(float(np.average(without, weights=weights)), 4),
            "with": round(float(np.average(with_it, weights=weights)), 4),
            **figures("gain", _gain(1.0 * with_it - without, weights)),
        }


def _counted(texts: list[str], trained: int) -> Any:
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"[\w']+")
    return vectoriser.fit(texts[:trained]).transform(texts)


def _trained(features: Any, labels: NDArray[Any], real: Rows, added: Rows) -> Any:
    """Its strength is chosen by cross-validation on the real sentences alone, since written ones are easier."""

    def fitted(strength: float, rows: Rows) -> Any:
        rows = np.concatenate([rows, added])
        return LogisticRegression(C=strength, class_weight="balanced", max_iter=1000).fit(features[rows], labels[rows])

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


def _gain(differences: NDArray[np.float64], weights: NDArray[np.float64]) -> tuple[float, ...]:
    """The interval resamples test sentences, the same ones for both classifiers."""
    rows = np.random.default_rng(0).integers(len(weights), size=(RESAMPLES, len(weights)))
    draws = np.average(differences[rows], axis=1, weights=weights[rows])
    return float(np.average(differences, weights=weights)), *np.percentile(draws, [2.5, 97.5])
