"""Many sequences as one row of a causal model, each piece attending only to its own ancestors.

Nothing is padded, a shared beginning is computed once, and copying a draft costs nothing. Training, scoring and
drafting all go through it. A piece is one of the model's own tokens, which may be a part of a word.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache

from wordpin.writers.pretrained.prompts import Signals

ROOT = -1


@dataclass
class Tree:
    pieces: list[int] = field(default_factory=list)
    signals: list[Signals] = field(default_factory=list)
    lines: list[list[int]] = field(default_factory=list)  # each node's ancestors, and itself
    cache: DynamicCache | None = None  # of the first `computed` nodes
    computed: int = 0

    def add(self, parent: int, pieces: Sequence[int], signals: Sequence[Signals] | None = None) -> int:
        """Hangs a chain of pieces under a node, and returns the last."""
        for piece, signal in zip(pieces, signals or [Signals()] * len(pieces), strict=True):
            self.lines.append([*(self.lines[parent] if parent != ROOT else ()), len(self.pieces)])
            parent = len(self.pieces)
            self.pieces.append(piece)
            self.signals.append(signal)
        return parent

    def new_nodes(self, device: torch.device, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Of those not yet computed: pieces [1, new], signals [new, 3], positions [1, new] and the attention mask."""
        lines = self.lines[self.computed :]
        mask = np.ones((len(lines), len(self.lines)), dtype=bool)
        mask[np.repeat(np.arange(len(lines)), list(map(len, lines))), np.concatenate(lines)] = False
        hidden = torch.from_numpy(mask).to(device, dtype)[None, None] * torch.finfo(dtype).min
        columns = [self.pieces[self.computed :]], self.signals[self.computed :], [[len(line) - 1 for line in lines]]
        pieces, signals, positions = (torch.tensor(column, device=device) for column in columns)
        return pieces, signals, positions, hidden

    def branch(self) -> Self:
        """A tree that goes on from here, and leaves this one as it is."""
        cache = DynamicCache([(layer.keys, layer.values) for layer in self.cache.layers]) if self.cache else None
        return type(self)([*self.pieces], [*self.signals], [*self.lines], cache, self.computed)
