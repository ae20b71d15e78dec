"""Random choices from uniform numbers that the caller drew, so that a row's result is independent of its batch."""

import torch
from torch import Tensor


def choose(log_weights: Tensor, draws: Tensor) -> Tensor:
    """[rows, options], [rows, n] -> n independent indices for each row, in proportion to the weights."""
    totals = log_weights.softmax(1).cumsum_(1)
    # The target is never zero, so an option with no weight is never the first to reach it.
    return torch.searchsorted(totals, (1 - draws) * totals[:, -1:])
