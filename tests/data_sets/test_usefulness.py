import random

import numpy as np

from wordpin.data_sets.usefulness import usefulness
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import SentenceEmbedder

VALUES = ["bad", "good"]


def test_right_labels_are_a_gain_and_wrong_ones_a_loss(labelled):
    draw = random.Random(0)

    def sentences(count, shown_as=VALUES):
        return [labelled(f"it was {VALUES[at % 2]}{draw.randrange(60)}", shown_as[at % 2]) for at in range(count)]

    real, test = sentences(20), sentences(400)
    [gain], [loss] = (usefulness(sentences(400, order), real, test, [20, 99], None) for order in (VALUES, VALUES[::-1]))
    assert gain["without"] == loss["without"] < 0.7 and gain["gain_low"] > 0.2 and loss["gain_high"] < -0.2
    assert not list(usefulness(test, real[:5], test, [20], None))


def test_an_embedding_does_not_depend_on_the_other_texts(base_model):
    embedding = SentenceEmbedder(find_model(str(base_model)))
    embedding._tokenizer.pad_token = "<s>"
    texts = ["The music was lovely and very warm too.", "Dull.", "The cast was cheap."]
    alone = np.concatenate([embedding.of([text]) for text in texts])
    assert np.allclose(embedding.of(texts), alone, atol=1e-5) and np.allclose(np.linalg.norm(alone, axis=1), 1)
