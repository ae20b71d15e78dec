import numpy as np
import pytest

from wordpin.evaluation.intervals import bootstrap_ratio, bootstrap_variance, wilson


def test_the_bootstrap_has_the_textbook_width_and_is_not_fooled_by_copies():
    values = np.random.default_rng(0).normal(size=400)
    _, low, high = bootstrap_ratio(values)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert bootstrap_ratio(values.repeat(9), None, np.arange(400).repeat(9))[1:] == pytest.approx((low, high))


def test_wilsons_interval():
    assert wilson(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_the_bootstrap_is_seeded_and_has_the_textbook_variance():
    values = np.random.default_rng(0).normal(size=400)
    assert bootstrap_ratio(values) == bootstrap_ratio(values)
    assert bootstrap_variance(lambda rows: values[rows].mean(), 400) == pytest.approx(values.var() / 400, rel=0.15)


def test_fewer_than_two_observations_give_a_point():
    assert bootstrap_ratio(np.array([])) == (0, 0, 0)
    assert bootstrap_ratio(np.array([2.0, 4.0]), None, np.array([7, 7])) == (3, 3, 3)
    assert bootstrap_variance(len, 1) == 0
