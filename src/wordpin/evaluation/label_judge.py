"""Checks that generated sentences have the requested label, by a classifier that had no part in writing them."""

import numpy as np
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline

from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.classifiers import logistic_regression, tfidf
from wordpin.evaluation.generator_metrics import Samples

TRAINED_ON, TESTED_ON = 50_000, 5000  # sentences


def label_accuracy(
    samples: Samples, attribute: str, values: list[str], vocabulary: Vocabulary, train: Sentences, held_out: Sentences
) -> dict[str, float]:
    """Trains a classifier on `train`, and returns its balanced accuracy on the samples and on real held-out text.

    Real sentences carry their documents' labels. The result is empty if there is nothing to train or to test on.
    """

    def labelled(sentences: Sentences, count: int) -> tuple[list[list[str]], list[int]]:
        own = sentences.take(np.flatnonzero(sentences.labels[attribute] != NO_LABEL)[:count])
        return list(map(vocabulary.decode, own)), own.labels[attribute].tolist()

    def accuracy(tokens: list[list[str]], wanted: list[int]) -> float:
        return round(float(recall_score(wanted, judge.predict(tokens), labels=np.unique(wanted), average="macro")), 4)

    learned, real = labelled(train, TRAINED_ON), labelled(held_out, TESTED_ON)
    if not samples or not real[0] or len(set(learned[1])) < 2:
        return {}
    judge = make_pipeline(tfidf(min_sentences=2), logistic_regression()).fit(*learned)
    asked = [values.index(sample["labels"][attribute]) for sample in samples]
    return {
        "label_accuracy": accuracy([sample["tokens"] for sample in samples], asked),
        "real_label_accuracy": accuracy(*real),
    }
