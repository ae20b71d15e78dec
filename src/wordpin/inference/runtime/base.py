"""The interface of a runtime: a `Query` asks about the next token at some nodes of a tree, and `Next` answers.

An answer must be bit-for-bit the same whatever shares its batch. One different bit can change a sampled token, and then
a receipt does not replay.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wordpin.inference.runtime.tree import Tree
from wordpin.models.packing import to_device

BLOCK = 64  # the number of tokens in one block of `_top`

Pass = tuple[Tree, Sequence[int]]  # a tree with new nodes, and those after which the next token is wanted


class TokenGroup(NamedTuple):
    """A set of tokens. Only its `top` likeliest and its total probability are copied from the device."""

    mask: Tensor  # [vocabulary], 1 for its tokens and 0 for the rest
    top: int


class Query(NamedTuple):
    tree: Tree
    nodes: list[int]
    groups: Sequence[TokenGroup]
    listed: Tensor  # tokens whose log-probability is wanted in any case


class Likeliest(NamedTuple):
    """The likeliest tokens of one group, after one node."""

    tokens: list[int]  # best first
    log_probs: list[float]  # minus infinity where the group has run out
    total: float  # the log-probability of the whole group


class Next(NamedTuple):
    """The model's prediction after one node, for the query's `groups` and its `listed` tokens."""

    groups: list[Likeliest]
    listed: list[float]


class Runtime(ABC):
    device: torch.device
    vocabulary_size: int
    batch_size: int  # the number of queries beyond which a step gets no more efficient

    @abstractmethod
    def logits(self, passes: Sequence[Pass]) -> Iterator[Tensor]:
        """Computes each tree's new nodes. Yields [nodes, vocabulary] for each pass."""

    @abstractmethod
    def states(self, tree: Tree, depth: float) -> Tensor:
        """Returns the new nodes' hidden states after the share `depth` of the layers. The tree cannot be reused."""

    def open(self, tree: Tree, samples: Sequence[Sequence[int]]) -> None:
        """Computes the tree that all later ones branch from. `samples` are typical continuations of its last node."""
        self.log_probs(tree, [len(tree) - 1])

    def log_probs(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        [logits] = self.logits([(tree, nodes)])
        return logits.log_softmax(1)

    def tensor(self, tokens: Sequence[int]) -> Tensor:
        return to_device(np.array(tokens, dtype=np.int64), self.device)

    def mask(self, tokens: Sequence[int]) -> Tensor:
        return torch.zeros(self.vocabulary_size, device=self.device).index_fill_(0, self.tensor(tokens), 1)

    def run(self, queries: Sequence[Query]) -> list[list[Next]]:
        """Runs one decoding step. The host waits for the device only once, however many queries there are."""
        passes = [(query.tree, query.nodes) for query in queries]
        tables = [_summary(logits, query) for logits, query in zip(self.logits(passes), queries, strict=True)]
        values = torch.cat([table.flatten() for table in tables]).cpu().numpy()
        parts = np.split(values, np.cumsum([table.numel() for table in tables[:-1]]))
        return [_read(part.reshape(len(query.nodes), -1), query) for part, query in zip(parts, queries, strict=True)]


def _summary(logits: Tensor, query: Query) -> Tensor:
    """Returns a row for each node: each group's top tokens, their log-probabilities and its total, then `listed`."""
    probabilities, columns = logits.softmax(1), []
    for mask, top in query.groups:
        own = probabilities * mask
        best, tokens = _top(own, top)
        columns += [tokens.float(), best.log(), own.sum(1, keepdim=True).log()]
    listed = probabilities.index_select(1, query.listed).clamp(min=torch.finfo(torch.float32).tiny)
    return torch.cat([*columns, listed.log()], dim=1)


def _top(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Returns what `topk` does, but faster on long rows, by searching only the blocks with the highest maxima."""
    rows, size = values.shape
    block = math.gcd(size, BLOCK)
    if block == 1 or size // block <= count:
        return values.topk(count)
    blocks = values.view(rows, -1, block)
    chosen = blocks.amax(2).topk(count).indices
    best, places = blocks.gather(1, chosen[:, :, None].expand(-1, -1, block)).flatten(1).topk(count)
    return best, chosen.gather(1, places // block) * block + places % block


def _read(table: np.ndarray, query: Query) -> list[Next]:
    groups, at = [], 0
    for _, top in query.groups:
        tokens, log_probs, totals = table[:, at : at + top], table[:, at + top : at + 2 * top], table[:, at + 2 * top]
        groups.append(map(Likeliest, tokens.astype(np.int64).tolist(), log_probs.tolist(), totals.tolist()))
        at += 2 * top + 1
    return [Next(own, listed) for listed, *own in zip(table[:, at:].tolist(), *groups, strict=True)]
