import numpy as np
import pytest

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK
from wordpin.models.training.pivots import fixed_pivots, pivot_chances, training_pivots

SENTENCES = Sentences.of([[UNK, 5, UNK, 6, 7]] * 3000)


def test_the_desired_word_is_uniform_over_known_words():
    shares = np.bincount(training_pivots(SENTENCES, 0, 0), minlength=6)[1:] / len(SENTENCES)
    assert shares[[0, 2]].tolist() == [0, 0]
    assert shares == pytest.approx(pivot_chances(SENTENCES)[:5], abs=0.03)


def test_it_is_redrawn_each_epoch_and_fixed_for_held_out_text():
    assert (training_pivots(SENTENCES, 0, 0) != training_pivots(SENTENCES, 0, 1)).any()
    assert (training_pivots(SENTENCES, 0, 1) == training_pivots(SENTENCES, 0, 1)).all()
    assert (fixed_pivots(SENTENCES)[:10] == fixed_pivots(SENTENCES.head(10))).all()
