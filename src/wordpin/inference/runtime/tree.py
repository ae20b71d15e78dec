"""Sequences that share their beginnings. A shared beginning is computed once, and copying a draft costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

ROOT = -1
SIGNALS = 3  # learned vectors that can be added to a token's embedding

Signals = tuple[int, int, int]  # a row of each one's table; row 0 adds nothing
NO_SIGNALS: Signals = (0, 0, 0)


@dataclass(eq=False)
class Tree:
    tokens: list[int] = field(default_factory=list)
    signals: list[Signals] = field(default_factory=list)
    ancestor_paths: list[list[int]] = field(default_factory=list)  # from the root to each node, itself included
    computed: int = 0  # the nodes that a runtime has seen
    cache: Any = None  # the runtime's own

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, parent: int, tokens: Sequence[int], signals: Sequence[Signals] | None = None) -> int:
        """Hangs a chain of tokens under a node, and returns the last."""
        for token, own in zip(tokens, signals or [NO_SIGNALS] * len(tokens), strict=True):
            before = self.ancestor_paths[parent] if parent != ROOT else []
            parent = len(self.tokens)
            self.ancestor_paths.append([*before, parent])
            self.tokens.append(token)
            self.signals.append(own)
        return parent

    def branch(self) -> Self:
        """A tree that goes on from here, and leaves this one as it is."""
        return type(self)([*self.tokens], [*self.signals], [*self.ancestor_paths], self.computed, self.cache)

    def new_positions(self) -> list[int]:
        return [len(path) - 1 for path in self.ancestor_paths[self.computed :]]

    def new_mask(self) -> NDArray[np.float32]:
        """For attention, [new nodes, nodes]: 0 for a node's ancestors, and minus infinity for the rest."""
        paths = self.ancestor_paths[self.computed :]
        mask = np.full((len(paths), len(self)), -np.inf, dtype=np.float32)
        for row, path in zip(mask, paths, strict=True):
            row[path] = 0
        return mask
