import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK
from wordpin.evaluation.intervals import bootstrap_ratio, wilson
from wordpin.studies.coupled.metrics import likelihood, mean_length, position_accuracy
from wordpin.studies.coupled.overlap import NgramIndex
from wordpin.studies.coupled.positions import PositionPrior
from wordpin.tables import escape

sentence_lists = st.lists(st.lists(st.sampled_from([UNK, 3, 4, 4]), min_size=1, max_size=8), min_size=1, max_size=8)


def scores(nll):
    rows = pl.DataFrame({"document": range(len(nll)), "word": 3, "position": 1, "predicted": 5, "nll": nll})
    return pl.concat(rows.with_columns(split=pl.lit(name)) for name in ("train", "dev", "test"))


def test_perplexity_is_per_predicted_token_and_gains_are_paired():
    nll = np.array([5.0, 10, 15, 30])
    result = likelihood(scores(nll), scores(nll + 0.5), None)
    assert (result["nll_test"], result["ppl_test"]) == pytest.approx((15, math.exp(3)), abs=1e-4)
    assert result["nll_test_low"] < 12 < 18 < result["nll_test_high"]
    assert (result["gain_low"], result["gain_high"], result["gain_adjusted"]) == (0.5, 0.5, 0.5)


def test_a_position_model_pays_for_the_position_it_was_given():
    text = Sentences.of([[3, 4], [4, 3]] * 500)
    result = likelihood(scores([10.0, 10.0]), scores([11.0, 11.0]), PositionPrior(text, text, 5, 4))
    assert result["nll_test_adjusted"] == pytest.approx(10 + math.log(2), abs=0.01)
    assert result["gain_adjusted"] == pytest.approx(1 - math.log(2), abs=0.01)


@pytest.mark.parametrize("word", [3, 4, 5])
def test_the_position_prior_is_a_distribution_even_for_an_unseen_word(word):
    text = Sentences.of([[3, 4, 4], [4, 3]])
    nll = PositionPrior(text, text, 6, 4).nll(np.full(4, word), np.arange(1, 5))
    assert np.exp(-nll).sum() == pytest.approx(1)


@given(sentence_lists, sentence_lists, st.integers(3, 5), st.integers(0, 7))
def test_overlap_equals_a_plain_count(generated, reference, size, place):
    def ngrams(words):
        return [tuple(words[start : start + size]) for start in range(len(words) - size + 1)]

    known = {gram for words in reference for gram in ngrams(words) if UNK not in gram}
    pivots = [place % len(words) + 1 for words in generated]
    around = [
        [gram for first, gram in enumerate(ngrams(words), start=1) if first < pivot < first + size - 1]
        for words, pivot in zip(generated, pivots, strict=True)
    ]
    found, totals = NgramIndex(Sentences.of(reference), size).overlap(Sentences.of(generated), np.array(pivots))
    assert totals.tolist() == [len(grams) for grams in around]
    assert found.tolist() == [sum(gram in known for gram in grams) for grams in around]


def test_position_accuracy_and_length():
    samples = pl.DataFrame(
        {"pairs": pairs, "decoding": decoding, "position": 2, "landed": landed, "tokens": [3] * length}
        for pairs, misses in (("record", 0), ("random", 1))
        for decoding, length in (("greedy", 4), ("sampled", 8))
        for landed in [2] * (4 - misses) + [1] * misses
    )
    result = position_accuracy(samples) | mean_length(samples)
    assert (result["position_accuracy_record_greedy"], result["position_accuracy_random_sampled"]) == (1, 0.75)
    assert (result["length"], result["length_greedy"], result["length_sampled"]) == (6, 4, 8)


def test_the_bootstrap_has_the_textbook_width_and_is_not_fooled_by_copies():
    values = np.random.default_rng(0).normal(size=400)
    _, low, high = bootstrap_ratio(values)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert bootstrap_ratio(values.repeat(9), None, np.arange(400).repeat(9))[1:] == pytest.approx((low, high))


def test_wilsons_interval():
    assert wilson(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_corpus_text_is_not_markup():
    assert escape("<b> | *a* [x]") == r"\<b\> \| \*a\* \[x\]"
