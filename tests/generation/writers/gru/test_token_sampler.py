import numpy as np
import pytest
import torch

from tests.helpers import coupled_model
from wordpin.generation.writers.gru.token_sampler import TokenSampler
from wordpin.models.sampling.settings import WritingSettings

PLAIN = WritingSettings(temperature=1, rare_temperature=1, min_p=0)


@pytest.mark.parametrize("output", ["adaptive", "full"])
def test_two_steps_draw_from_the_models_distribution_and_only_permitted_words(output):
    layer = coupled_model("sep", vocabulary_size=1600, output=output).requires_grad_(False).output
    layer.bias[[5, 700, 1550]] += 7
    layer.band_bias += 6
    states, draws = torch.randn(1, 8).expand(8000, -1), torch.rand(8000, 2)
    words = TokenSampler(layer, np.ones(1600, dtype=bool), torch.ones(1600), PLAIN).pick(states, draws)
    assert torch.bincount(words, minlength=1600) / 8000 == pytest.approx(layer.log_probs(states[:1])[0].exp(), abs=0.02)

    permitted = np.isin(np.arange(1600), [6, 1501, 1599])
    assert set(TokenSampler(layer, permitted, torch.ones(1600), PLAIN).pick(states, draws).tolist()) == {6, 1501, 1599}


def test_min_p_cuts_off_unlikely_words():
    layer = coupled_model("sep").requires_grad_(False).output
    states, settings = torch.randn(1, 8).expand(4000, -1), WritingSettings(temperature=1, min_p=0.4)
    words = TokenSampler(layer, np.ones(30, dtype=bool), torch.ones(30), settings).pick(states, torch.rand(4000, 2))
    shares = layer.log_probs(states[:1])[0].exp()
    assert set(words.tolist()) == set((shares > 0.4 * shares.max()).nonzero()[:, 0].tolist())
