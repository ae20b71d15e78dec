import pytest
import torch

from tests.helpers import random_sentences, vocabulary_of
from wordpin.models.settings import ModelSettings
from wordpin.models.training.loop import fit
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.setup import new_model
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective


@pytest.mark.parametrize("frozen", [True, False])
def test_glove_vectors_are_frozen_or_tuned(frozen):
    vocabulary, vectors = vocabulary_of(*map(str, range(27))), torch.randn(30, 5)
    settings = ModelSettings(hidden_size=8, freeze_glove=frozen)
    model = new_model(CoupledRNN, settings, vocabulary, seed=0, vectors=vectors, variant="pos_weighted", max_tokens=9)
    sentences = random_sentences(32, 30)
    fit(CoupledObjective(model, sentences, sentences, seed=0), TrainingSettings(batch_size=8), "test")
    assert torch.allclose(model.embedding(torch.arange(30)), vectors) == frozen
