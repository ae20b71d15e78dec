"""The one training loop. What is learned is up to an `Objective`.

A step reads nothing back from the device: losses are summed there, and fetched at each check on dev.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from wordpin.console import progress_bar, say
from wordpin.corpus.encoded import Ints
from wordpin.errors import UserError
from wordpin.models.network import Network
from wordpin.training.devices import mixed_precision
from wordpin.training.settings import TrainingSettings

WARM_UP = 0.03  # of all steps, under the schedule "decay"


class Objective(Protocol):
    @property
    def model(self) -> Network: ...

    def __len__(self) -> int:
        """The number of training examples."""

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        """The summed loss of these examples, and the number of predictions in it. Progress runs from 0 to 1."""

    def dev_loss(self) -> float:
        """The mean loss of a prediction on dev."""


@dataclass(frozen=True)
class Check:
    step: int
    epoch: float
    train_loss: float
    dev_loss: float


@dataclass
class History:
    checks: list[Check] = field(default_factory=list)
    predictions: int = 0
    seconds: float = 0.0

    @property
    def best(self) -> Check:
        return min(self.checks, key=lambda check: check.dev_loss)


class Stepper:
    """Adam with clipping and a learning-rate schedule."""

    def __init__(self, objective: Objective, settings: TrainingSettings) -> None:
        self._objective, self._settings = objective, settings
        self._parameters = [parameter for parameter in objective.model.parameters() if parameter.requires_grad]
        self.device = objective.model.device
        groups = [
            {"params": [p for p in self._parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in self._parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, fused=self.device.type != "meta")

    def step(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.learning_rate * rate_factor(self._settings.schedule, progress)
        with mixed_precision(self.device):
            loss, predictions = self._objective.loss(rows, epoch, progress)
        (loss / predictions).backward()
        nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.detach(), predictions


def rate_factor(schedule: str, progress: float) -> float:
    if schedule == "constant":
        return 1.0
    return min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def fit(
    objective: Objective,
    settings: TrainingSettings,
    name: str,
    on_check: Callable[[Check], None] | None = None,
) -> History:
    """Trains until the epochs or the patience run out, and leaves the model at its best check."""
    model, stepper, history = objective.model, Stepper(objective, settings), History()
    torch.manual_seed(settings.seed)
    per_epoch = math.ceil(len(objective) / settings.batch_size)
    total = per_epoch * settings.epochs
    loss_sum, predictions = torch.zeros((), device=stepper.device), 0
    best_weights: dict[str, Tensor] = {}
    started = time.perf_counter()

    model.train()
    with progress_bar() as bar:
        batches = bar.track(_batches(len(objective), settings), total=total, description=name)
        for step, (epoch, rows) in enumerate(batches, start=1):
            loss, count = stepper.step(rows, epoch, progress=(step - 0.5) / total)
            loss_sum += loss
            predictions += count
            if step * settings.checks_per_epoch % per_epoch >= settings.checks_per_epoch:
                continue

            check = Check(step, round(step / per_epoch, 3), loss_sum.item() / predictions, _on_dev(objective))
            if not math.isfinite(check.train_loss + check.dev_loss):
                raise UserError(f"Training of {name} diverged at step {step}. Lower its learning_rate.")
            history.checks.append(check)
            history.predictions += predictions
            loss_sum, predictions = torch.zeros_like(loss_sum), 0
            say(f"{name}: epoch {check.epoch:.2f}, train loss {check.train_loss:.3f}, dev {check.dev_loss:.3f}")
            if on_check:
                on_check(check)
            if check is history.best:
                best_weights = {key: value.clone() for key, value in model.state_dict().items()}
            elif history.best not in history.checks[-settings.patience :]:
                break

    model.load_state_dict(best_weights)
    model.eval()
    history.seconds = time.perf_counter() - started
    return history


def _batches(examples: int, settings: TrainingSettings) -> Iterator[tuple[int, Ints]]:
    for epoch in range(settings.epochs):
        order = np.random.default_rng([settings.seed, epoch]).permutation(examples)
        for start in range(0, examples, settings.batch_size):
            yield epoch, order[start : start + settings.batch_size]


@torch.no_grad()
def _on_dev(objective: Objective) -> float:
    objective.model.eval()
    loss = objective.dev_loss()
    objective.model.train()
    return loss
