"""The Muon optimiser (Jordan and others, 2024), which orthogonalises the momentum. It suits large batches.

torch's own version always computes in bfloat16. On a CPU without it, that costs more than the rest of a training step.
"""

import math

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ, ITERATIONS = (3.4445, -4.7750, 2.0315), 5
ADAM_RMS = 0.2  # the size of a typical Adam update, so that one learning rate suits both optimisers


def muon_step(matrix: Tensor, gradient: Tensor, mean: Tensor, rate: float, decay: float, dtype: torch.dtype) -> None:
    """Updates `matrix` and its momentum, `mean`, in place."""
    mean.lerp_(gradient, 1 - MOMENTUM)
    step = gradient.lerp(mean, MOMENTUM).to(dtype)
    step = _orthogonal(step.T).T if len(step) > step.shape[1] else _orthogonal(step)
    matrix.mul_(1 - rate * decay).add_(step, alpha=-rate * ADAM_RMS * math.sqrt(max(matrix.shape)))


def _orthogonal(wide: Tensor) -> Tensor:
    """Brings a wide matrix's singular values near 1 by Newton-Schulz iteration, and keeps its singular vectors."""
    linear, cubic, quintic = NEWTON_SCHULZ
    wide = wide / wide.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide
