import numpy as np
import pytest

from tests.helpers import gibbs_components, plain_label_log_probs, random_sentences

pytestmark = pytest.mark.usefixtures("each_path")
COMPONENTS, SENTENCES = gibbs_components(600), random_sentences(7, 600)


def test_the_discriminator_equals_a_plain_reference():
    model = COMPONENTS.discriminators["topic"]
    expected = [plain_label_log_probs(model, words).tolist() for words in SENTENCES]
    assert model.calibrated(model(SENTENCES)).numpy() == pytest.approx(np.array(expected))
