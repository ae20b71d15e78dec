"""Pads the rows of bfloat16 matrix products on a CPU.

oneDNN compiles and caches a kernel for each new shape, which costs time and memory. Rounding the number of rows up
leaves few distinct shapes.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

LEAST_STEP = 16


def rounded_rows(rows: int, dtype: torch.dtype) -> int:
    """Rounds a number of rows up to a multiple of 16, or by at most a sixteenth if it is large.

    Only bfloat16 is rounded.
    """
    step = max(LEAST_STEP, 1 << rows.bit_length() >> 5) if dtype == torch.bfloat16 else 1
    return rows + -rows % step


def padded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """Appends rows of zeros, up to `rounded_rows`."""
    spare = rounded_rows(len(rows), dtype) - len(rows)
    return F.pad(rows, (0, 0, 0, spare)) if spare else rows


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Computes `F.linear` of [rows, width], with padded rows under the CPU's autocast."""
    if not (inputs.is_cpu and torch.is_autocast_enabled("cpu")):
        return F.linear(inputs, weight, bias)
    return F.linear(padded(inputs.bfloat16(), torch.bfloat16), weight, bias)[: len(inputs)]
