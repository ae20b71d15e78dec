"""A prefix tree of token sequences. A shared prefix is computed once, and copying a draft costs nothing."""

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
    computed: int = 0  # the number of nodes that a runtime has already computed
    cache: Any = None  # the runtime's own

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, parent: int, tokens: Sequence[int], signals: Sequence[Signals] | None = None) -> int:
        """Adds a chain of tokens under a node, and returns the last new node."""
        for token, own in zip(tokens, signals or [NO_SIGNALS] * len(tokens), strict=True):
            before = self.ancestor_paths[parent] if parent != ROOT else []
            parent = len(self.tokens)
            self.ancestor_paths.append([*before, parent])
            self.tokens.append(token)
            self.signals.append(own)
        return parent

    def branch(self) -> Self:
        """Returns a copy that can grow without changing this tree."""
        return type(self)([*self.tokens], [*self.signals], [*self.ancestor_paths], self.computed, self.cache)

    def new_positions(self) -> list[int]:
        return [len(path) - 1 for path in self.ancestor_paths[self.computed :]]

    def new_mask(self) -> NDArray[np.float32]:
        """Returns the additive attention mask, [new nodes, nodes]: 0 for a node's ancestors, and -inf elsewhere."""
        paths = self.ancestor_paths[self.computed :]
        mask = np.full((len(paths), len(self)), -np.inf, dtype=np.float32)
        for row, path in zip(mask, paths, strict=True):
            row[path] = 0
        return mask
