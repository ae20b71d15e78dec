"""What gpu.py checks: that a device gives the CPU's results. The models are small, and have random weights."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from train import zipf_sentences

from wordpin.corpus.encoded import Sentences
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.models import pruning
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.settings import VARIANTS, ModelSettings
from wordpin.models.training.checkpoint import Checkpoint, DevCheck
from wordpin.models.training.devices import keep_on
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments
from wordpin.models.training.language import LanguageObjective
from wordpin.models.training.loop import fit
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.stepper import Objective
from wordpin.studies.coupled.decoding import decode
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective
from wordpin.studies.gibbs.beam import beam_search
from wordpin.studies.gibbs.components import Components
from wordpin.studies.gibbs.rejection import rejection
from wordpin.studies.gibbs.sampler import gibbs

CPU, WORDS, ROWS, LONGEST = torch.device("cpu"), 1800, np.arange(8), 50
ATTRIBUTES, LABELS = {"mood": 2}, {"mood": ROWS % 2}
NETWORKS: dict[str, tuple[Any, dict[str, Any]]] = {
    **{variant: (CoupledRNN, {"variant": variant, "max_tokens": LONGEST}) for variant in VARIANTS},
    "lm": (LanguageModel, {}),
    "conditional_lm": (LanguageModel, {"attributes": ATTRIBUTES, "label_size": 3}),
    "candidates": (CandidateGenerator, {}),
    "discriminator": (Discriminator, {"values": 2}),
    "word-level writer": (WriterNetwork, {"attributes": ATTRIBUTES}),
}
TOLERANCES = {torch.float32: 0.01, torch.bfloat16: 0.1}  # of the gradient's norm. cuDNN may use TF32


class MismatchError(Exception):
    pass


def require(is_right: bool, problem: str) -> None:
    if not is_right:
        raise MismatchError(problem)


@contextmanager
def gpu_code() -> Iterator[None]:
    """So that a CPU, too, takes the path of a GPU."""
    usual, pruning.PRUNING_DEVICES = pruning.PRUNING_DEVICES, frozenset()
    try:
        yield
    finally:
        pruning.PRUNING_DEVICES = usual


def jittered(model: Any) -> Any:
    """With no weight left at zero, so that every path through the model counts."""
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight) * weight.requires_grad
    return model


def network(name: str, **settings: Any) -> Any:
    torch.manual_seed(0)
    kind, shape = NETWORKS[name]
    return jittered(kind(ModelSettings(hidden_size=16, **settings), vocabulary_size=WORDS, **shape))


def sentences() -> Sentences:
    return replace(zipf_sentences(len(ROWS), WORDS), labels=LABELS)


def word_objective(name: str, device: torch.device, **settings: Any) -> Objective:
    model, data = network(name, **settings).to(device), keep_on(device, sentences())
    match model:
        case CoupledRNN():
            return CoupledObjective(model, data, data, 0)
        case WriterNetwork():
            return WriterObjective(model, data, data, 0)
        case Discriminator():
            return DiscriminatorObjective(model, *[LabelledDocuments(data, "mood")] * 2)
    return LanguageObjective(model, data, data)


def gradient_of(objective: Objective, dtype: torch.dtype) -> Tensor:
    model: nn.Module = objective.model
    with torch.autocast(objective.model.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        loss = objective.loss(ROWS, 0, 0.1)[0]
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    gradients = torch.autograd.grad(loss, trained, materialize_grads=True)
    return torch.cat([gradient.flatten() for gradient in gradients]).cpu()


def check_gradient(build: Callable[[torch.device], Objective], device: torch.device) -> None:
    expected = gradient_of(build(CPU), torch.float32)
    for dtype, tolerance in TOLERANCES.items():
        with gpu_code():
            error = (gradient_of(build(device), dtype) - expected).norm() / expected.norm()
        require(bool(error < tolerance), f"in {dtype}, the gradient is off by {error:.1%}")


def sampled(name: str, device: torch.device) -> list[Any]:
    """In float64, so that rounding does not change a choice."""

    def ready(name: str) -> Any:
        return network(name).double().eval().requires_grad_(False).to(device)

    if name in VARIANTS:
        return list(decode(ready(name), ROWS + 3, ROWS % 3 + 1, temperature=1)[0])
    parts = Components(ready("lm"), ready("candidates"), {"mood": ready("discriminator")}, ready("conditional_lm"))
    settings = SamplingSettings(length=4, sweeps=3, burn_in=1, threshold=0.01, rejection_samples=8)
    if name == "beam":
        return beam_search(parts.conditional_lm, LABELS, len(ROWS), 5, 6, 4).sentences
    if name == "rejection":
        return rejection(parts, LABELS, len(ROWS), settings, 6).sentences
    return gibbs(parts, sentences(), LABELS, len(ROWS), settings, exact=name == "gibbs_exact").sentences


def check_sampler(name: str, device: torch.device) -> None:
    expected = sampled(name, CPU)
    with gpu_code():
        require(any(expected) and sampled(name, device) == expected, "its sentences differ")


def check_resume(device: torch.device) -> None:
    settings = TrainingSettings(epochs=2, batch_size=2, checks_per_epoch=1)

    def weights(on_check: Callable[[DevCheck], None], checkpoint: Checkpoint | None) -> list[Tensor]:
        objective = word_objective("pos_weighted", device, dropout=0.1)
        fit(objective, settings, "resume", on_check, checkpoint)
        return list(objective.model.parameters())

    def stop(check: DevCheck) -> None:
        raise InterruptedError

    with tempfile.TemporaryDirectory() as folder, gpu_code():
        checkpoint = Checkpoint(path := Path(folder, "checkpoint"), seconds=0)
        with suppress(InterruptedError):
            weights(stop, checkpoint)
        require(path.exists(), "no checkpoint was written")
        resumed, whole = weights(lambda check: None, checkpoint), weights(lambda check: None, None)
    require(all(map(torch.equal, resumed, whole)), "the weights differ from those of an undisturbed run")


def checks(device: torch.device) -> dict[str, Callable[[], None]]:
    samplers = [*VARIANTS, "gibbs", "gibbs_exact", "beam", "rejection"]
    return {
        **{f"training {name}": partial(check_gradient, partial(word_objective, name), device) for name in NETWORKS},
        **{f"sampling {name}": partial(check_sampler, name, device) for name in samplers},
        "resuming": partial(check_resume, device),
    }
