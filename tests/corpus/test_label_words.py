from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import vocabulary_of
from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.label_pins import Pins
from wordpin.corpus.label_words import LabelWords, save_inferred, save_label_words

VOCABULARY = vocabulary_of("my", "card", "not", "working", "close", "account")
TEXTS = ["my card not working card"] * 4 + ["close my account"] * 3 + ["close card"]


@pytest.fixture
def counts(tmp_path):
    labels = {"intent": np.array([0] * 4 + [1] * 3 + [NO_LABEL])}
    train = replace(Sentences.of([VOCABULARY.encode(text.split()) for text in TEXTS]), labels=labels)
    save_inferred(tmp_path, {"intent": (np.array([7]), np.array([1]))})
    save_label_words(tmp_path, tmp_path, train, VOCABULARY)
    return LabelWords.load(tmp_path, {"intent": ["broken", "close"]})["intent"]


def test_it_counts_sentences_with_those_that_the_classifier_has_labelled(counts):
    assert counts.rates_of(VOCABULARY.ids["card"]).tolist() == [1, 0.25] and counts.negated_shares.tolist() == [1, 0]
    odds = counts.log_odds(1)
    assert odds[VOCABULARY.ids["close"]] > 1 > abs(odds[VOCABULARY.ids["my"]]) and odds[VOCABULARY.ids["working"]] < -1


def test_a_value_draws_its_own_words_and_shares_only_those_that_others_use(counts):
    pins, random = Pins(VOCABULARY, counts, 2, bool), np.random.default_rng(0)
    assert {pins.drawn(1, random) for _ in range(60)} == {"close", "account", "card"}
    assert [pins.sharing(word, 0) for word in ("my", "working", "zebra")] == [[0, 1], [0], [0, 1]]


def test_a_value_without_sentences_has_no_evidence_and_gets_the_corpuss_words(counts, tmp_path):
    counts = LabelWords.load(tmp_path, {"intent": ["broken", "close", "other"]})["intent"]
    assert abs(counts.log_odds(2)).max() < 1e-6
    assert Pins(VOCABULARY, counts, 3, bool).drawn(2, np.random.default_rng(0)) in VOCABULARY.words
