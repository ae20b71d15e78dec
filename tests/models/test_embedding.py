import math

import pytest

from wordpin.models.embedding import sinusoids


def test_position_embeddings_are_equation_4():
    angles = [7, 7 / 10000 ** (2 / 4)]
    expected = [function(angle) for angle in angles for function in (math.sin, math.cos)]
    assert sinusoids(8, 4)[7].tolist() == pytest.approx(expected, abs=1e-6)
