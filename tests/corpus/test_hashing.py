import numpy as np

from wordpin.corpus.hashing import hash_texts, uniform_from


def test_the_hashes_never_change():
    """A change would move sentences between the splits of every stored corpus."""
    ids = hash_texts(["the music was lovely ."])
    assert ids.tolist() == [9969892054992543832]
    assert np.round(uniform_from(ids, "split 0"), 9).tolist() == [0.029999916]
