"""Decides whether code may read token values to skip work, such as repeated words or sentences that have ended.

On a CPU that saves arithmetic. On a GPU each read would make the host wait, so there every shape is fixed in advance,
and results that were not needed are thrown away.
"""

from torch import Tensor

PRUNING_DEVICES = frozenset({"cpu"})


def prunes(tensor: Tensor) -> bool:
    """Returns whether it pays to skip work on this tensor's device."""
    return tensor.device.type in PRUNING_DEVICES
