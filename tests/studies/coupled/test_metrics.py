import math

import numpy as np
import polars as pl
import pytest

from wordpin.corpus.encoded import Sentences
from wordpin.studies.coupled.metrics import likelihood, mean_length, position_accuracy
from wordpin.studies.coupled.positions import PositionPrior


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
