from dataclasses import replace

import numpy as np

from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.evaluation.classifiers import naive_bayes_labels


def test_naive_bayes_ignores_unlabelled_text():
    train = replace(Sentences.of([[3, 3], [4, 4], [3] * 50]), labels={"mood": np.array([0, 1, NO_LABEL])})
    assert naive_bayes_labels(train, "mood", Sentences.of([[3], [4, 3, 4]]), 5).tolist() == [0, 1]
