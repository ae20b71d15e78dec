from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import gibbs_components, plain_log_p, plain_log_q, random_sentences
from wordpin.corpus.encoded import NO_LABEL

pytestmark = pytest.mark.usefixtures("each_path")
COMPONENTS, SENTENCES = gibbs_components(600), random_sentences(7, 600)


def test_the_pure_model_equals_a_plain_reference():
    expected = [-plain_log_p(COMPONENTS.lm, words) for words in SENTENCES]
    assert COMPONENTS.lm(SENTENCES).tolist() == pytest.approx(expected)


def test_the_conditional_model_joins_a_vector_for_each_label_or_for_none():
    model = COMPONENTS.conditional_lm
    labels = {"mood": np.array([0, 1, NO_LABEL, 0, 1, 0, NO_LABEL]), "topic": np.array([2, 1, 0, NO_LABEL, 2, 2, 1])}
    expected = [
        -plain_log_p(model, words, [model.label_tables[0][mood + 1], model.label_tables[1][topic + 1]])
        for words, mood, topic in zip(SENTENCES, *labels.values(), strict=True)
    ]
    assert model(replace(SENTENCES, labels=labels)).tolist() == pytest.approx(expected)


def test_the_candidate_generator_sees_both_sides_and_never_the_word():
    model = COMPONENTS.candidates
    expected = [-sum(plain_log_q(model, s, place)[word].item() for place, word in enumerate(s)) for s in SENTENCES]
    assert model(SENTENCES).tolist() == pytest.approx(expected)
