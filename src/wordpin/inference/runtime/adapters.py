"""Loads trained LoRA adapters for a runtime. Merging them takes one matrix product, so serving does not need peft."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from wordpin.inference.runtime.tree import SIGNALS

DOWN, UP, SIGNAL_TABLE = "lm.{}.lora_A.default.weight", "lm.{}.lora_B.default.weight", "embedding.weight"


@dataclass(frozen=True)
class Adapters:
    weights: dict[str, Tensor] = field(default_factory=dict)  # none for a model that is used as it is

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls({name: weight.float() for name, weight in load_file(folder / "weights.safetensors").items()})

    @property
    def layers(self) -> list[str]:
        before, after = DOWN.split("{}")
        return [key.removeprefix(before).removesuffix(after) for key in self.weights if key.endswith(after)]

    def change(self, layer: str) -> Tensor:
        """Returns the update to a layer's weight, as [outputs, inputs]. Adapters are trained with a scale of 1."""
        return self.weights[UP.format(layer)] @ self.weights[DOWN.format(layer)]

    def merged(self, layer: str, weight: Tensor) -> Tensor:
        """Returns the weight plus its update, in float32, since half precision would round the update away."""
        return weight.float() + self.change(layer) if DOWN.format(layer) in self.weights else weight

    def signal_table(self, device: torch.device) -> Tensor | None:
        return self.weights[SIGNAL_TABLE].to(device) if self.weights else None


def signal_vectors(table: Tensor, signals: Tensor) -> Tensor:
    """Sums the signals' embeddings: [..., signals] -> [..., size]. `table` stacks the tables of all signals."""
    offsets = len(table) // SIGNALS * torch.arange(SIGNALS, device=signals.device)
    first, *others = (torch.embedding(table, signals + offsets) * (signals > 0)[..., None]).unbind(-2)
    return sum(others, first)
