"""A training step of every kind of model, as it runs on a GPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.helpers import coupled_model, needs_cuda, random_sentences, randomised
from wordpin.errors import UserError
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.models import pruning
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.settings import VARIANTS, ModelSettings
from wordpin.models.training.devices import choose_device, keep_on, product_type
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments
from wordpin.models.training.language import LanguageObjective
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.stepper import Stepper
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


@pytest.mark.parametrize(
    ("name", "avx512", "amx", "expected"),
    [
        ("AMD EPYC", True, False, torch.bfloat16),
        ("AMD EPYC", False, False, torch.float32),
        ("Intel Xeon", True, False, torch.float32),
        ("Intel Xeon", True, True, torch.bfloat16),
    ],
)
def test_a_processor_uses_bfloat16_only_when_asked_and_where_it_is_faster(name, avx512, amx, expected, monkeypatch):
    processor = {"cpu_name": name, "avx512_bf16": avx512, "amx_bf16": amx}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: processor)
    assert product_type(torch.device("cpu"), on_cpu=True) == expected
    assert product_type(torch.device("cpu")) == torch.float32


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


def test_a_device_that_is_not_here_is_refused():
    absent = "mps" if not torch.backends.mps.is_available() else "cuda"
    assert choose_device("cpu").type == "cpu"
    assert choose_device("auto").type != absent
    with pytest.raises(UserError, match=f"set to {absent}"):
        choose_device(absent)
