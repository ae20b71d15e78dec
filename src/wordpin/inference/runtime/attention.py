"""Attention for the new nodes of many trees at once, over one paged cache of keys and values.

Each node attends to a list of slots, those of its ancestors. So dead drafts cost nothing, a shared opening is stored
once, and a layer takes the same few calls however many requests there are. Each score is one dot product and each
output one sum in the order of the path, so no bit depends on the other nodes, or on which slots are used.
"""

import itertools
import warnings
import weakref
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wordpin.inference.runtime.tree import Tree
from wordpin.models.packing import to_device

LANES = 16  # paths are padded to a multiple of the widest vector, so that more padding only adds zeros to a sum
FIRST_SLOTS = 1024

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta", module=__name__)


class KeyValueCache:
    """Holds the keys and values of every live tree. A slot has one node's, for each layer."""

    def __init__(self, layers: int, key_heads: int, head_size: int, device: torch.device) -> None:
        # For each layer, [keys or values, slots, key heads, head size].
        self.layers = [torch.empty(2, 0, key_heads, head_size, device=device) for _ in range(layers)]
        self._free: list[int] = []

    def slots_of(self, tree: Tree) -> list[int]:
        """Returns the slot of each node, after giving one to each new node."""
        if not tree.cache or tree.cache.owner() is not tree:
            tree.cache = _Lease(tree, self._free)
        while len(self._free) < (wanted := len(tree) - len(tree.cache.slots)):
            self._grow()
        tree.cache.slots += [self._free.pop() for _ in range(wanted)]
        return tree.cache.slots

    def _grow(self) -> None:
        size = self.layers[0].shape[1]
        larger = max(FIRST_SLOTS, size + size // 2)
        for number, old in enumerate(self.layers):
            self.layers[number] = old.new_empty(2, larger, *old.shape[2:])
            self.layers[number][:, :size] = old
        self._free[:0] = range(larger - 1, size - 1, -1)  # memory that has been used is used again first


class _Lease:
    """The slots of one tree. Those that it did not inherit are freed when it and its branches are gone."""

    def __init__(self, tree: Tree, free: list[int]) -> None:
        self.owner, self._parent, self._free, self._inherited = weakref.ref(tree), tree.cache, free, tree.computed
        self.slots: list[int] = tree.cache.slots[: tree.computed] if tree.cache else []

    def __del__(self) -> None:
        self._free.extend(reversed(self.slots[self._inherited :]))


class Attention:
    """One step's attention, for each layer in turn."""

    def __init__(self, trees: Sequence[Tree], cache: KeyValueCache, heads: int) -> None:
        new, paths, lengths = list[int](), [], list[int]()
        for tree in trees:
            slots, own = cache.slots_of(tree), tree.ancestor_paths[tree.computed :]
            new += slots[tree.computed :]
            lengths += map(len, own)
            paths.append(np.array(slots)[np.fromiter(itertools.chain.from_iterable(own), np.int64)])
        self._cache, self._heads, key_heads, device = cache, heads, cache.layers[0].shape[2], cache.layers[0].device
        is_ancestor = np.arange(-(-max(lengths) // LANES) * LANES) < np.array(lengths)[:, None]
        table = np.repeat(np.array(new)[:, None], is_ancestor.shape[1], axis=1)  # padding repeats a node's own slot
        table[is_ancestor] = np.concatenate(paths)
        # A row for each node and query head, of indices among the keys of all slots and key heads.
        key_head = torch.arange(heads, device=device)[:, None] // (heads // key_heads)
        self._indices = (to_device(table, device)[:, None] * key_heads + key_head).flatten(0, 1)
        mask = to_device(np.where(is_ancestor, 0, -np.inf).astype(np.float32), device).repeat_interleave(heads, dim=0)
        rows, width = self._indices.shape
        starts, shape = torch.arange(rows + 1, device=device) * width, (rows, cache.layers[0].shape[1] * key_heads)
        # The columns are not sorted, and padding repeats one. A sampled product takes each entry by itself.
        entries = starts, self._indices.flatten(), mask.flatten()
        self._mask = torch.sparse_csr_tensor(*entries, shape, check_invariants=False)
        self._new = to_device(np.array(new), device)

    def __call__(self, layer: int, heads: Tensor) -> Tensor:
        """[nodes, query, key and value heads, head size] -> [nodes, query heads * head size]"""
        nodes, _, size = heads.shape
        stored = self._cache.layers[layer]
        stored.index_copy_(1, self._new, heads[:, self._heads :].unflatten(1, (2, -1)).transpose(0, 1))
        keys, values = stored.flatten(1, 2)
        queries = (heads[:, : self._heads] * size**-0.5).view(-1, size)
        weights = torch.sparse.sampled_addmm(self._mask, queries, keys.T).values().view_as(self._indices).softmax(1)
        return F.embedding_bag(self._indices, values, mode="sum", per_sample_weights=weights).view(nodes, -1)
