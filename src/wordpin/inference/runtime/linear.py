"""Batch-invariant linear layers: a row's result does not depend on the other rows, as it does in torch's own."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from wordpin.inference.runtime.int8 import NARROWEST, Int8Linear, has_int8

TILE_ROWS = {"cpu": 32, "cuda": 256, "mps": 256}
# With AVX2, FBGEMM's kernels for one or two rows sum in another order. It uses neither for a multiple of three.
PACKED_ROWS = 3

Linear = Callable[[Tensor], Tensor]  # [rows, inputs] -> [rows, outputs], in float32


def can_pack() -> bool:
    """Returns whether FBGEMM's float16 operators are available. They need x86, and torch is deprecating them."""
    has_operators = all(hasattr(torch.ops.quantized, name) for name in ("linear_prepack_fp16", "linear_dynamic_fp16"))
    return has_operators and "fbgemm" in torch.backends.quantized.supported_engines


def layer_maker(hidden_size: int, device: torch.device) -> Callable[[Callable[[], Tensor], Tensor | None], Linear]:
    """Returns a function that makes a model's fastest kind of layer, from a function for its weight, and its bias."""
    if has_int8(device) and hidden_size >= NARROWEST:
        return Int8Linear
    return lambda weight, bias: linear(weight(), bias, device)


def linear(weight: Tensor, bias: Tensor | None, device: torch.device) -> Linear:
    if device.type == "cpu" and can_pack():
        return _packed(weight.float(), None if bias is None else bias.float())
    return _tiled(weight.to(device), None if bias is None else bias.to(device, torch.float32))


def _packed(weight: Tensor, bias: Tensor | None) -> Linear:
    """Returns a layer with packed float16 weights and float32 arithmetic.

    That halves the memory, and the time of a step with few rows. Each row is summed in one fixed order.
    """
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(_padded(inputs, PACKED_ROWS), packed)[: len(inputs)]


def _tiled(weight: Tensor, bias: Tensor | None) -> Linear:
    """Returns a layer that pads its input to tiles of one shape, so that every product uses the same kernel."""
    size = TILE_ROWS[weight.device.type]

    def apply(inputs: Tensor) -> Tensor:
        tiles, wide = _padded(inputs, size).split(size), weight.float()
        return torch.cat([F.linear(tile, wide, bias) for tile in tiles])[: len(inputs)]

    return apply


def _padded(inputs: Tensor, multiple: int) -> Tensor:
    missing = -len(inputs) % multiple
    return F.pad(inputs, (0, 0, 0, missing)) if missing else inputs
