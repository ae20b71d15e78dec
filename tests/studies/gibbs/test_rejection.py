import numpy as np
import pytest
import torch

from tests.helpers import gibbs_components, plain_log_p, states_after
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import SOS, UNK
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.sampling.sweep import WordGRU
from wordpin.studies.gibbs.rejection import rejection, sample_top_words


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
