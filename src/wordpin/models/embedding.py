"""Learned word embeddings and fixed sinusoidal position embeddings."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordpin.corpus.encoded import Ints
from wordpin.models.packing import to_device


def sinusoids(count: int, size: int) -> Tensor:
    """Returns the position embeddings of Vaswani and others, [count, size]."""
    dimensions = torch.arange(size)
    angles = torch.arange(count)[:, None] / 10000 ** ((dimensions - dimensions % 2) / size)
    return torch.where(dimensions % 2 == 0, angles.sin(), angles.cos())


class Embedding(nn.Module):
    """A table of word embeddings that an output layer can share.

    The weights are stored small, which suits the output layer. A lookup multiplies them by sqrt(size), which brings
    them to the scale of the position embeddings.
    """

    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.scale = math.sqrt(size)
        self.weight = nn.Parameter(torch.randn(vocabulary_size, size) * (0.5 / self.scale))

    def forward(self, words: Tensor) -> Tensor:
        return F.embedding(words, self.weight) * self.scale

    def of(self, words: Ints) -> Tensor:
        """Embeds token ids that are in a numpy array."""
        return self(to_device(words, self.weight.device))

    def start_from(self, vectors: Tensor, *, frozen: bool) -> None:
        """Initialises the table so that lookups return these pretrained vectors, [vocabulary, size]."""
        self.weight.data.copy_(vectors / self.scale)
        self.weight.requires_grad_(not frozen)
