"""The critic's trained weights: a sense classifier and a part-of-speech tagger on the frozen encoder's states."""

from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional as F

from wordpin.storage import write_bytes
from wordpin.text.forms import PARTS_OF_SPEECH

TAGS = (*PARTS_OF_SPEECH, "other")
HIDDEN, DROPOUT = 96, 0.3


class Heads(nn.Module):
    layers: Tensor  # the encoder layers, from 1, whose states make up a token's features
    mean: Tensor
    deviation: Tensor

    def __init__(self, layers: list[int], size: int) -> None:
        super().__init__()
        self.register_buffer("layers", torch.tensor(layers))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.hidden, self.output = nn.Linear(size, HIDDEN), nn.Linear(2 * HIDDEN, 1)
        self.tagger = nn.Linear(size, len(TAGS))

    def sense(self, features: Tensor, lengths: list[int]) -> Tensor:
        """Returns the log odds that each sentence is usable, from features of shape [tokens of all sentences, size].

        One wrong word spoils a sentence, so the tokens are pooled by their maximum as well as their mean.
        """
        hidden = F.gelu(self.hidden(self._standardised(features)))
        pooled = torch.stack([torch.cat([own.mean(0), own.amax(0)]) for own in hidden.split(lengths)])
        return self.output(F.dropout(pooled, DROPOUT, self.training))[:, 0]

    def tags(self, features: Tensor) -> Tensor:
        """[tokens, size] -> [tokens, TAGS], as logits."""
        return self.tagger(F.dropout(self._standardised(features), DROPOUT, self.training))

    def _standardised(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation

    def save(self, path: Path) -> None:
        weights = {name: own.half() if own.is_floating_point() else own for name, own in self.state_dict().items()}
        write_bytes(path, save(weights, {"format_version": "1"}))

    @classmethod
    def load(cls, path: Path) -> Self:
        weights = load_file(path)
        heads = cls(weights["layers"].tolist(), len(weights["mean"]))
        heads.load_state_dict(weights)
        return heads.eval()
