from dataclasses import replace

import numpy as np
import pytest

from wordpin.corpus.encoded import Sentences


@pytest.fixture
def labelled():
    """Makes `Sentences` from lists of token ids, with a list of labels for each attribute."""

    def make(sentences, **labels):
        return replace(Sentences.of(sentences), labels={name: np.array(values) for name, values in labels.items()})

    return make
