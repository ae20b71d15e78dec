"""Linear layers with 8-bit weights and inputs, which are over twice as fast on a processor with VNNI.

Each row of inputs has its own scale, and integer sums are exact, so a row's result depends neither on the other rows
nor on the number of threads. Every other step here is a single rounded operation, or a sum within one row.

A few input channels are far larger than the rest, and would take all of a row's range. So each channel's usual value is
subtracted, and part of its spread is moved into the weights, as in SmoothQuant (Xiao and others, 2023).
"""

import os
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

SWITCH = "WORDPIN_INT8"
NARROWEST = 256  # a model with a smaller hidden size gains no speed, and loses more accuracy
LARGEST, ZERO = 127, 128  # inputs are stored without a sign, with ZERO for 0
BLOCK_ROWS = 1024  # of a weight are quantised at a time, so that they stay in the processor's cache
TINY = 1e-20  # keeps the scale of a row of zeros from being 0
# A float32 this large has no fraction, so adding it rounds a level and leaves that in the lowest byte. It is five times
# as fast as rounding and converting.
ROUNDING_OFFSET = 1.5 * 2**23

# The text that a model reads first, to show its layers their usual inputs. Changing it changes the sentences.
SAMPLES = (
    "The old bridge was closed after the storm, so we took the ferry.",
    "She didn't expect the film to be so funny!",
    "Why do children learn languages faster than adults?",
    "In 1998, Dr. Brown opened a small clinic near London.",
    "Please put the milk back in the fridge.",
    "This is the worst service that I have ever had.",
)


def has_int8(device: torch.device) -> bool:
    """Whether integer products are used on a device. Without VNNI, the processor's 16-bit sums could overflow."""
    features = torch.cpu.get_capabilities()
    has_vnni = features.get("avx512_vnni") or features.get("avx_vnni")
    return bool(device.type == "cpu" and has_vnni and os.environ.get(SWITCH) != "off")


class Int8Linear:
    """A linear layer that quantises its weights to suit the first inputs that it is given.

    The first row of those must be the start token's. Its values are thousands of times any other's, so it is left out
    of the statistics, and the first call is made more precisely than later ones.
    """

    def __init__(self, weight: Callable[[], Tensor], bias: Tensor | None) -> None:
        """`weight` is called only then, so that no more than one layer's is in memory at full precision."""
        self._unquantised: Callable[[], Tensor] | None = weight
        self._bias = torch.tensor(0.0) if bias is None else bias.float()

    def __call__(self, inputs: Tensor) -> Tensor:
        if self._unquantised:
            return self._first_call(self._unquantised(), inputs)
        return self._product(*_quantised(self._smoothed(inputs))).add_(self._bias)

    def _first_call(self, weight: Tensor, inputs: Tensor) -> Tensor:
        self._calibrate(weight, inputs[1:].numpy() if len(inputs) > 1 else inputs.numpy())
        self._unquantised, smoothed = None, self._smoothed(inputs)
        levels, scales = _quantised(smoothed.clone())
        remainder = smoothed - (levels.float() - ZERO) * scales
        return self._product(levels, scales).add_(self._product(*_quantised(remainder))).add_(self._bias)

    def _calibrate(self, weight: Tensor, inputs: np.ndarray) -> None:
        self._usual = torch.from_numpy(usual := inputs.mean(0))
        sample = weight[:: max(len(weight) // 256, 1)].float().numpy()
        smoothing = torch.from_numpy(np.sqrt(_spread(inputs - usual) / _spread(sample)))
        blocks = map(Tensor.float, weight.split(BLOCK_ROWS))
        parts = (((block * self._usual).sum(1), *_quantised(block * smoothing, zero=0)) for block in blocks)
        offsets, levels, scales = map(torch.cat, zip(*parts, strict=True))
        self._inverse, self._bias, self._scales = 1 / smoothing, self._bias + offsets, scales[:, 0]
        self._packed = torch.ops.onednn.qlinear_prepack(levels.view(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def _smoothed(self, inputs: Tensor) -> Tensor:
        return (inputs - self._usual).mul_(self._inverse)

    def _product(self, levels: Tensor, scales: Tensor) -> Tensor:
        weights = self._packed, self._scales, self._zeros
        sums = torch.ops.onednn.qlinear_pointwise.default(
            levels, 1.0, ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return sums.mul_(scales)


def _quantised(rows: Tensor, zero: int = ZERO) -> tuple[Tensor, Tensor]:
    """Returns the rows as bytes, and the scale of each. It overwrites `rows`."""
    scales = _scales_of(rows)
    return rows.div_(scales).add_(ROUNDING_OFFSET + zero).view(torch.int32).to(torch.uint8), scales


def _scales_of(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), rows.amin(1, keepdim=True).neg_()).div_(LARGEST).add_(TINY)


def _spread(rows: np.ndarray) -> np.ndarray:
    """Returns each column's typical share of its row's largest value. The fourth power stresses the large shares."""
    shares = np.square(np.square(rows / (np.abs(rows).max(1, keepdims=True) + TINY)))
    spread = np.sqrt(np.sqrt(shares.mean(0)))
    return spread + np.median(spread) / 2 + 1e-4  # a channel that is quiet in a small sample may not always be
