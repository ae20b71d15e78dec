import numpy as np
import pytest

from wordpin.corpus.encoded import Sentences
from wordpin.studies.coupled.positions import PositionPrior


@pytest.mark.parametrize("word", [3, 4, 5])
def test_the_position_prior_is_a_distribution_even_for_an_unseen_word(word):
    text = Sentences.of([[3, 4, 4], [4, 3]])
    nll = PositionPrior(text, text, 6, 4).nll(np.full(4, word), np.arange(1, 5))
    assert np.exp(-nll).sum() == pytest.approx(1)
