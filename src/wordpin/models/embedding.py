"""Word and position embeddings."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordpin.corpus.encoded import Ints
from wordpin.models.packing import to_device


def sinusoids(count: int, size: int) -> Tensor:
    """[count, size]: sines at even and cosines at odd dimensions, as in Vaswani and others."""
    dimensions = torch.arange(size)
    angles = torch.arange(count)[:, None] / 10000 ** ((dimensions - dimensions % 2) / size)
    return torch.where(dimensions % 2 == 0, angles.sin(), angles.cos())


class Embedding(nn.Module):
    """BundleContents at the scale that suits an output layer, and read at that of the position signal."""

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.scale = math.sqrt(size)
        self.weight = nn.Parameter(torch.randn(vocabulary_size, size) * (0.5 / self.scale))

    def forward(self, words: Tensor) -> Tensor:
        return F.embedding(words, self.weight) * self.scale

    def of(self, words: Ints) -> Tensor:
        return self(to_device(words, self.weight.device))

    def start_from(self, vectors: Tensor, *, frozen: bool) -> None:
        self.weight.data.copy_(vectors / self.scale)
        self.weight.requires_grad_(not frozen)
