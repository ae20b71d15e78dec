import numpy as np
import pytest

from tests.helpers import gibbs_components, random_sentences


def test_without_calibration_a_discriminator_gives_its_own_softmax():
    components, sentences = gibbs_components(), random_sentences(5, 30)
    own, labels = components.discriminators["mood"](sentences).softmax(1)[:, 1].numpy(), {"mood": np.ones(5, dtype=int)}
    assert components.confidence(sentences, labels) != pytest.approx(own)
    components.drop_calibration()
    assert components.confidence(sentences, labels) == pytest.approx(own)
