"""Takes one optimiser step, with gradient clipping and a learning-rate schedule. It never waits for a GPU."""

from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from wordpin.corpus.encoded import Ints
from wordpin.models.network import Network
from wordpin.models.training.adam import Adam
from wordpin.models.training.devices import matmul_dtype, mixed_precision
from wordpin.models.training.ranks import rank, rank_count
from wordpin.models.training.settings import TrainingSettings

WARM_UP = 0.03  # the fraction of all steps in which the learning rate rises, under the schedule "decay"


class Objective(Protocol):
    """A model with its data and its loss. This is all that the training loop knows about what it trains."""

    @property
    def model(self) -> Network | Any:
        """Returns the module to train, which must have `device`, `settings` and `save`."""

    def __len__(self) -> int:
        """Returns the number of training examples."""

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        """Returns the summed loss of these examples, and the number of predictions in it. Progress runs from 0 to 1.

        An example's loss must not depend on the others in its batch, or on earlier calls.
        """

    def dev_loss(self) -> float:
        """Returns the mean loss of a prediction on the dev split."""


class _Loss(nn.Module):
    """Presents an objective's loss as a module's forward pass, which DistributedDataParallel needs."""

    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.model, self._loss = objective.model, objective.loss

    def forward(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        return self._loss(rows, epoch, progress)


class Stepper:
    def __init__(self, objective: Objective, settings: TrainingSettings) -> None:
        self._settings, self.device = settings, objective.model.device
        muon = matmul_dtype(self.device, settings.bfloat16) if settings.optimiser == "muon" else None
        self.optimiser = Adam(objective.model, settings.weight_decay, settings.embedding_rate_factor, muon)
        self._loss: nn.Module = _Loss(objective)
        if rank_count() > 1:
            self._loss = DistributedDataParallel(self._loss, forward_sync_buffers=False, find_unused_parameters=True)

    def step(self, rows: Ints, epoch: int, progress: float) -> Tensor:
        """Trains on one batch. Returns a tensor of its summed loss and its number of predictions, over all ranks."""
        own = rows[rank() :: rank_count()]
        # Reseed, so that dropout differs between ranks and checkpoints need no random state for each.
        if rank_count() > 1:
            torch.manual_seed(np.random.default_rng([self._settings.seed, epoch, rows[0], rank()]).integers(2**63))
        with mixed_precision(self.device, self._settings.bfloat16):
            # A rank that is left without an example must still take part.
            loss, predictions = self._loss(own if len(own) else rows[:1], epoch, progress)
        totals = torch.stack([loss.detach().float(), loss.new_full((), predictions, dtype=torch.float32)])
        if rank_count() > 1:
            distributed.all_reduce(totals.mul_(bool(len(own))))
            loss = loss * rank_count() * bool(len(own))  # undo DDP's mean over ranks, whose token counts differ
        (loss / totals[1]).backward()
        clip(list(self.optimiser.parameters.values()), self._settings.clip_norm)
        self.optimiser.step(self._settings.learning_rate * rate_factor(self._settings.schedule, progress))
        return totals


def clip(parameters: list[nn.Parameter], limit: float) -> None:
    """Clips the gradients' total norm to `limit`.

    On a CPU it first checks the norm by dot products, which is much faster than torch. Most steps need no clipping.
    """
    gradients = [parameter.grad.flatten() for parameter in parameters if parameter.grad is not None]
    if not (gradients[0].is_cpu and sum(gradient @ gradient for gradient in gradients) < limit**2):
        nn.utils.clip_grad_norm_(parameters, limit)


def rate_factor(schedule: str, progress: float) -> float:
    """Returns the factor on the learning rate: a constant 1, or a linear warm-up and then a linear decay to 0."""
    if schedule == "constant":
        return 1.0
    return min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
