"""Whether to look at the tokens in order to skip work: repeated words, unused clusters, sentences that have ended.

On a CPU that saves arithmetic. With a GPU the host would have to wait for it at every step. So there the tokens stay
on the device, every shape is known beforehand, and results that were not needed are thrown away.
"""

from torch import Tensor

PRUNING_DEVICES = frozenset({"cpu"})


def prunes(tensor: Tensor) -> bool:
    return tensor.device.type in PRUNING_DEVICES
