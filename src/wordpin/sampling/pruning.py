"""Whether a sampler drops the rows that need no more work.

On a CPU that saves arithmetic. On a GPU the host would wait at every step to learn how many rows are left, which
costs more than the arithmetic. So there every row carries on, and what it writes after its end is thrown away.
"""

from torch import Tensor

PRUNING_DEVICES = frozenset({"cpu"})


def prunes(tensor: Tensor) -> bool:
    return tensor.device.type in PRUNING_DEVICES
