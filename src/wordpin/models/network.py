"""What every model has in common: it can be rebuilt from a small description, and stored beside it.

Weights are safetensors. The description is JSON, not safetensors metadata, whose keys have no fixed order.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save
from torch import nn

from wordpin.errors import UserError
from wordpin.models.settings import ModelSettings
from wordpin.storage import read_json, write_bytes, write_json


class Network(nn.Module):
    def __init__(self, settings: ModelSettings, **shape: Any) -> None:
        """A subclass passes on all of its own arguments."""
        super().__init__()
        self.settings, self.shape = settings, shape

    @classmethod
    def kind(cls) -> str:
        """The name in a saved model's description. It must outlive a renaming of the class."""
        return cls.__name__

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save(self, folder: Path) -> None:
        description = {"kind": self.kind(), "settings": asdict(self.settings), "shape": self.shape}
        write_json(folder / "model.json", description)
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        write_bytes(folder / "weights.safetensors", save(weights))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """On the CPU, ready for inference."""
        description = read_json(folder / "model.json")
        if description["kind"] != cls.kind():
            raise UserError(f"{folder} holds a {description['kind']}, not a {cls.kind()}.")
        model = cls(ModelSettings(**description["settings"]), **description["shape"])
        model.load_state_dict(load_file(folder / "weights.safetensors"))
        return model.eval().requires_grad_(False)
