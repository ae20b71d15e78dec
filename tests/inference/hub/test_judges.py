import numpy as np

from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import SentenceEmbedder


def test_an_embedding_does_not_depend_on_the_other_texts(base_model):
    embedding = SentenceEmbedder(find_model(str(base_model)))
    embedding._tokenizer.pad_token = "<s>"
    texts = ["The music was lovely and very warm too.", "Dull.", "The cast was cheap."]
    alone = np.concatenate([embedding.of([text]) for text in texts])
    assert np.allclose(embedding.of(texts), alone, atol=1e-5) and np.allclose(np.linalg.norm(alone, axis=1), 1)
