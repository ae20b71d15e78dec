"""Saves the whole state of training in one file, so that an interrupted run resumes to exactly the same weights."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from wordpin.console import say
from wordpin.models.training.adam import Adam
from wordpin.models.training.ranks import agreed_bytes, leads_host
from wordpin.storage import write_bytes


@dataclass(frozen=True)
class DevCheck:
    """The losses at one evaluation on the dev split."""

    step: int
    epoch: float
    train_loss: float
    dev_loss: float


@dataclass
class History:
    checks: list[DevCheck] = field(default_factory=list)
    predictions: int = 0
    seconds: float = 0.0
    check_seconds: list[float] = field(default_factory=list)  # `seconds` at each check

    @property
    def best(self) -> DevCheck:
        return min(self.checks, key=lambda check: check.dev_loss)


@dataclass
class Progress:
    """The state of a training run, which is what a checkpoint stores."""

    model: nn.Module
    optimiser: Adam
    totals: Tensor  # the loss and the number of predictions since the last check
    step: int = 0
    history: History = field(default_factory=History)
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """Saves and restores a run's progress.

    The file's name must be a hash of the settings, data and code, so that only an identical run ever reads it.
    """

    def __init__(self, path: Path, seconds: float, on_save: Callable[[Path], None] = lambda path: None) -> None:
        self._path, self._seconds, self._on_save, self._last = path, seconds, on_save, time.monotonic()

    def save_if_due(self, progress: Progress) -> None:
        if not leads_host() or time.monotonic() - self._last < self._seconds:
            return
        counts = json.dumps({"step": progress.step, **asdict(progress.history)}).encode()
        groups = {
            "model": progress.model.state_dict(),
            "best": progress.best_weights,
            "adam": progress.optimiser.state,
            "loop": {"totals": progress.totals, "counts": torch.tensor(list(counts), dtype=torch.uint8)},
            "random": {name: source.get_rng_state() for name, source in _random_sources(progress).items()},
        }
        flat = {f"{group}/{key}": value.cpu().contiguous() for group in groups for key, value in groups[group].items()}
        write_bytes(self._path, save(flat))
        self._on_save(self._path)
        self._last = time.monotonic()

    def restore(self, progress: Progress) -> None:
        """Loads the checkpoint into `progress`. It does nothing if there is no readable checkpoint."""
        groups: dict[str, dict[str, Tensor]] = {}
        # Hosts save at different steps, so all of them resume from rank 0's checkpoint.
        content = agreed_bytes(self._path.read_bytes() if self._path.exists() else b"", progress.totals.device)
        try:
            for name, tensor in load(content).items():
                group, _, key = name.partition("/")
                groups.setdefault(group, {})[key] = tensor.clone()
        except SafetensorError:  # there is no checkpoint, or a power cut has left it empty
            return
        loop, random = groups.pop("loop"), groups.pop("random")
        progress.model.load_state_dict(groups.pop("model"))
        progress.best_weights = groups.pop("best", {})
        for name, tensor in progress.optimiser.state.items():
            tensor.copy_(groups["adam"][name])
        progress.totals.copy_(loop["totals"])
        counts = json.loads(bytes(loop["counts"].tolist()))
        progress.step = counts.pop("step")
        progress.history = History([DevCheck(**check) for check in counts.pop("checks")], **counts)
        for name, source in _random_sources(progress).items():
            source.set_rng_state(random[name])
        say(f"Carrying on from step {progress.step:,}.")


def _random_sources(progress: Progress) -> dict[str, Any]:
    kind = progress.totals.device.type
    return {kind: getattr(torch, kind), "cpu": torch}
