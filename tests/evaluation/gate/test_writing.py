import numpy as np

from wordpin.evaluation.gate import writing
from wordpin.evaluation.settings import Gate


def test_intervals_widen_with_the_number_of_looks():
    hits, tries = np.random.default_rng(0).integers(5, size=(2, 60)).astype(float), np.full(60, 4.0)
    one, three = (
        writing._loss_interval(*(writing.WritingCounts(own, tries) for own in hits), risk, True)
        for risk in (0.05, 0.05 / 3)
    )
    assert three["loss_low"] < one["loss_low"] < one["loss_high"] < three["loss_high"]


def test_a_few_perfect_answers_do_not_show_that_a_share_is_safe():
    perfect = writing.WritingCounts(np.full(7, 4.0), np.full(7, 4.0))
    assert writing._loss_interval(perfect, perfect, 0.025, True)["loss_high"] > Gate.max_label_loss
