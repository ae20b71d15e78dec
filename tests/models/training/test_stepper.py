"""Tests a training step of every kind of model, also on the code path that a GPU takes."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.helpers import coupled_model, needs_cuda, random_sentences, randomised
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.models import pruning
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.settings import VARIANTS, ModelSettings
from wordpin.models.training.devices import choose_device, keep_on
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments
from wordpin.models.training.language import LanguageObjective
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.stepper import Stepper, clip
from wordpin.studies.coupled.objective import CoupledObjective

WORDS, ROWS = 1800, np.arange(16)
each_model = pytest.mark.parametrize("name", [*VARIANTS, "lm", "candidates", "discriminator", "writer"])


def objective_on(device, name, **settings):
    data = keep_on(device, replace(random_sentences(len(ROWS), WORDS), labels={"a": ROWS % 2}))

    def build(kind, **shape):
        torch.manual_seed(0)
        return randomised(kind(ModelSettings(hidden_size=8, **settings), vocabulary_size=WORDS, **shape)).to(device)

    match name:
        case "lm":
            return LanguageObjective(build(LanguageModel, attributes={"a": 2}, label_size=3), data, data)
        case "candidates":
            return LanguageObjective(build(CandidateGenerator), data, data)
        case "discriminator":
            return DiscriminatorObjective(build(Discriminator, values=2), *[LabelledDocuments(data, "a")] * 2)
        case "writer":
            return WriterObjective(build(WriterNetwork, attributes={"a": 2}), data, data, 0)
    return CoupledObjective(coupled_model(name, WORDS, **settings).to(device), data, data, 0)


def stepper_on(device, name, **settings):
    return Stepper(objective_on(torch.device(device), name, **settings), TrainingSettings())


@each_model
def test_a_step_reads_nothing_back_from_the_device(name):
    """Tensors on the meta device hold no values, so anything that would wait for a GPU raises there."""
    totals = stepper_on("meta", name, dropout=0.1, word_dropout=0.1).step(ROWS, 0, 0.5)
    with pytest.raises(RuntimeError, match="meta"):
        totals[0].item()


@each_model
@pytest.mark.parametrize("pruning_devices", [{"cpu"}, set()], ids=["cpu's path", "gpu's path"])
def test_bfloat16_gives_the_same_loss(name, pruning_devices, monkeypatch):
    objective = objective_on(torch.device("cpu"), name)
    expected = objective.loss(ROWS, 0, 0.5)[0].item()
    monkeypatch.setattr(pruning, "PRUNING_DEVICES", pruning_devices)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss = objective.loss(ROWS, 0, 0.5)[0]
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.02)
    gradients = [p.grad for p in objective.model.parameters() if p.grad is not None]
    assert gradients and all(gradient.isfinite().all() for gradient in gradients)


@needs_cuda
@each_model
def test_a_cuda_step_matches_the_cpu_without_synchronising(name):
    cpu, cuda = stepper_on("cpu", name), stepper_on(choose_device("cuda"), name)
    expected, found = (stepper.step(ROWS, 0, 0.5)[0].item() for stepper in (cpu, cuda))
    assert found == pytest.approx(expected, rel=0.02)
    torch.cuda.set_sync_debug_mode("error")
    try:
        cuda.step(ROWS, 0, 0.5)
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize("share_of_norm", [0.1, 0.99, 1.01])
def test_clipping_is_torchs(share_of_norm):
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    for model in (ours, theirs):
        sum(model(sentences, sentences.lengths)).sum().backward()
    limit = share_of_norm * torch.nn.utils.get_total_norm([p.grad for p in ours.parameters() if p.grad is not None])
    clip(list(ours.parameters()), limit.item())
    torch.nn.utils.clip_grad_norm_(theirs.parameters(), limit.item())
    torch.testing.assert_close(*([p.grad for p in model.parameters()] for model in (ours, theirs)), rtol=0, atol=0)
