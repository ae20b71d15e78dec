import itertools

import numpy as np
import pytest

from tests.helpers import gibbs_components, plain_log_p
from wordpin.studies.gibbs.beam import beam_search


@pytest.mark.parametrize("lengths", [(1, 2, 3), (3,)])
def test_a_wide_beam_finds_the_most_probable_sentences_for_each_label(lengths):
    model = gibbs_components(6, {"mood": 2}).conditional_lm
    found = beam_search(
        model, {"mood": np.arange(10) % 2}, 10, beam_size=100, max_tokens=3, min_tokens=lengths[0]
    ).sentences
    everything = [list(words) for length in lengths for words in itertools.product([3, 4, 5], repeat=length)]
    for mood in (0, 1):
        label = [model.label_tables[0][mood + 1]]
        assert found[mood::2] == sorted(everything, key=lambda words: -plain_log_p(model, words, label))[:5]
