"""The base class of the networks, which saves a model to a folder and rebuilds it from there.

The weights go in a safetensors file. The description goes in a JSON file, because safetensors metadata has no fixed
order of keys and so would not give reproducible bytes.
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
        """Stores the constructor's arguments for `save`. A subclass must pass on all of its own."""
        super().__init__()
        self.settings, self.shape = settings, shape

    @classmethod
    def kind(cls) -> str:
        """Returns the name that identifies the class in saved models. A class that is renamed must override it."""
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
        """Loads a saved model onto the CPU, ready for inference."""
        description = read_json(folder / "model.json")
        if description["kind"] != cls.kind():
            raise UserError(f"{folder} holds a {description['kind']}, not a {cls.kind()}.")
        model = cls(ModelSettings(**description["settings"]), **description["shape"])
        model.load_state_dict(load_file(folder / "weights.safetensors"))
        return model.eval().requires_grad_(False)
