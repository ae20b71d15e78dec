"""Trained adapters, as a runtime needs them. Merging them is one product, so serving needs no peft."""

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
        return cls(load_file(folder / "weights.safetensors"))

    @property
    def layers(self) -> list[str]:
        before, after = DOWN.split("{}")
        return [key.removeprefix(before).removesuffix(after) for key in self.weights if key.endswith(after)]

    def change(self, layer: str) -> Tensor:
        """To add to that layer's weight, [outputs, inputs]. Adapters are trained at a scale of 1."""
        return self.weights[UP.format(layer)] @ self.weights[DOWN.format(layer)]

    def merged(self, layer: str, weight: Tensor) -> Tensor:
        """In float32, since half precision's rounding would lose the adapters."""
        return weight.float() + self.change(layer) if DOWN.format(layer) in self.weights else weight

    def signal_table(self, device: torch.device) -> Tensor | None:
        return self.weights[SIGNAL_TABLE].to(device) if self.weights else None


def signal_vectors(table: Tensor, signals: Tensor) -> Tensor:
    """[..., signals] -> [..., size]. The signals' tables lie one after another in `table`."""
    offsets = len(table) // SIGNALS * torch.arange(SIGNALS, device=signals.device)
    first, *others = (torch.embedding(table, signals + offsets) * (signals > 0)[..., None]).unbind(-2)
    return sum(others, first)
