import itertools

import numpy as np
import pytest
import torch

from tests.helpers import gibbs_components, plain_log_p, states_after
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import SOS, UNK
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.sampling.sweep import WordGRU
from wordpin.studies.gibbs.beam import beam_search
from wordpin.studies.gibbs.rejection import rejection, sample_top_words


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


def test_rejection_draws_from_the_top_words_and_scores_with_the_whole_model():
    lm = gibbs_components().lm
    sentences, scores = sample_top_words(lm, WordGRU(lm, lm.gru), torch.rand(20, 7, dtype=torch.float64), 3)
    assert scores == pytest.approx([plain_log_p(lm, words) for words in sentences])
    assert len(sentences) == 20 and sentences.lengths.min() >= 1 and 1 < sentences.lengths.max() <= 6
    for words in sentences:
        log_probs = lm.output.log_probs(states_after(lm, lm.gru, [SOS, *words]))
        log_probs[:, [UNK, SOS]] = -torch.inf
        assert all(word in log_probs[place].topk(3).indices for place, word in enumerate(words) if place)


def test_rejection_keeps_only_valid_sentences_and_states_a_shortfall():
    components, labels = gibbs_components(), {"mood": np.arange(2)}

    def run(threshold):
        return rejection(components, labels, 2, SamplingSettings(rejection_samples=50, threshold=threshold), 6)

    found = [(row, sentence) for row, sentence in enumerate(run(0.5).sentences) if sentence]
    assert found
    for row, sentence in found:
        assert components.confidence(Sentences.of([sentence]), {"mood": np.array([row])}) > 0.5
    assert run(0.999999).sentences == [None, None]
