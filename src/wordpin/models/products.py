"""Matrix products in bfloat16 on a CPU.

oneDNN compiles and keeps a kernel for each new shape, which costs time and memory. So counts of rows are rounded up.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

LEAST_STEP = 16


def rounded_rows(rows: int, dtype: torch.dtype) -> int:
    """A few more, or for a large product up to a sixteenth more."""
    step = max(LEAST_STEP, 1 << rows.bit_length() >> 5) if dtype == torch.bfloat16 else 1
    return rows + -rows % step


def padded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    spare = rounded_rows(len(rows), dtype) - len(rows)
    return F.pad(rows, (0, 0, 0, spare)) if spare else rows


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` for [rows, width]."""
    if not (inputs.is_cpu and torch.is_autocast_enabled("cpu")):
        return F.linear(inputs, weight, bias)
    return F.linear(padded(inputs.bfloat16(), torch.bfloat16), weight, bias)[: len(inputs)]
