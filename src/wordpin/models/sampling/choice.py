"""Samples from uniform numbers that the caller drew, so that a row's result does not depend on its batch."""

import torch
from torch import Tensor


def choose(log_weights: Tensor, draws: Tensor) -> Tensor:
    """Samples n indices for each row, with replacement, in proportion to the weights.

    `log_weights` is [rows, options]. `draws` is uniform on [0, 1), and both it and the result are [rows, n].
    """
    totals = log_weights.softmax(1).cumsum_(1)
    # The target is never zero, so an option with no weight is never the first to reach it.
    return torch.searchsorted(totals, (1 - draws) * totals[:, -1:])
