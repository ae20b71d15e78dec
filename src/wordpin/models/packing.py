"""Lays out a batch of sequences without padding, as torch's `PackedSequence` does.

All indices are computed on the host, in numpy, so a step never has to wait for a GPU to learn a shape.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints, ranges


def to_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """Copies an array to a device, without waiting for a GPU."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def pick(tensor: Tensor, rows: Ints) -> Tensor:
    """Returns `tensor[rows]`. Unlike plain indexing, its gradient is summed in a deterministic order."""
    return tensor.index_select(0, to_device(rows, tensor.device))


class Packing:
    """Maps between (row, step) pairs and *slots*, which are the indices of a packed tensor.

    Slots are ordered by step, and within a step from the longest sequence to the shortest.
    """

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths
        self.order = np.argsort(-lengths, kind="stable")
        sizes = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        self.batch_sizes: list[int] = sizes.tolist()
        self.steps = np.repeat(np.arange(len(sizes)), sizes)  # of each slot
        self.rows = self.order[ranges(np.zeros_like(sizes), sizes)]  # of each slot
        self._first_slots = np.cumsum(sizes) - sizes
        self._ranks = np.argsort(self.order)

    def slots(self, rows: Ints, steps: Ints) -> Ints:
        return self._first_slots[steps] + self._ranks[rows]

    @property
    def last_slots(self) -> Ints:
        return self.slots(np.arange(len(self.lengths)), self.lengths - 1)

    @property
    def mirrored_slots(self) -> Ints:
        """Returns the permutation of the slots that reverses each sequence."""
        return self.slots(self.rows, self.lengths[self.rows] - 1 - self.steps)

    def max_rows(self, values: Tensor) -> Tensor:
        """Takes the maximum over each sequence: [slots, size] -> [rows, size]."""
        # The maxima are found without a gradient, so that the backward pass is a single scatter.
        with torch.no_grad():
            best, *later = values.split(self.batch_sizes)
            best, winners = best.clone(), torch.zeros_like(best, dtype=torch.int64)
            for first, step in zip(self._first_slots[1:].tolist(), later, strict=True):
                winners[: len(step)].masked_fill_(step > best[: len(step)], first)
                best[: len(step)].clamp_(min=step)
            winners += torch.arange(len(best), device=values.device)[:, None]
        return pick(values.gather(0, winners), self._ranks)

    def sum_rows(self, values: Tensor) -> Tensor:
        """Takes the sum over each sequence: [slots] -> [rows]."""
        return values.new_zeros(len(self.lengths)).index_add(0, to_device(self.rows, values.device), values)
