"""Choosing a device, and the precision used on it."""

import ctypes
import os
import platform
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from wordpin.corpus.encoded import Sentences
from wordpin.errors import UserError
from wordpin.models.framed import framed
from wordpin.models.training.settings import Device

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def device_named(name: Device) -> torch.device:
    if name not in ("auto", "cpu", "cuda", "mps"):
        raise UserError(f"The device must be auto, cpu, cuda or mps, not {name!r}.")
    if name == "cpu":  # without waking a card
        return torch.device(name)
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    # MPS has never been run, so it has to be asked for.
    chosen = name if name != "auto" else "cuda" if available["cuda"] else "cpu"
    if not available[chosen]:
        raise UserError(f"The device is set to {name}, but torch finds no such device here. Use auto or cpu.")
    return torch.device(chosen)


def choose_device(name: Device) -> torch.device:
    """For training. It changes settings of the whole process."""
    device = device_named(name)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # makes cuBLAS deterministic
        torch.use_deterministic_algorithms(True, warn_only=True)
        # With `warn_only`, attention's fused kernels keep their backward pass that is not deterministic.
        torch.backends.cuda.enable_flash_sdp(False)
        torch.backends.cuda.enable_mem_efficient_sdp(False)
        torch.backends.cuda.enable_cudnn_sdp(False)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    keep_freed_memory()
    return device


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel when it is freed, and the next step faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in ((M_MMAP_THRESHOLD, 2**30), (M_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(option, size)


def keep_on(device: torch.device, sentences: Sentences) -> Sentences:
    """Copies the sentences to a GPU once. On the CPU it does nothing."""
    return sentences if device.type == "cpu" else framed(sentences, device)


def product_type(device: torch.device, on_cpu: bool = False) -> torch.dtype:
    """bfloat16 where the hardware has it: unlike float16 it needs no loss scaling."""
    if device.type == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = on_cpu and device.type == "cpu" and is_bfloat16_faster(torch.cpu.get_capabilities())
    return torch.bfloat16 if has_it else torch.float32


def is_bfloat16_faster(processor: Mapping[str, Any]) -> bool:
    """Intel's AVX-512 instructions for it are slower than float32's. Its matrix unit, AMX, is faster."""
    is_intel = "Intel" in processor.get("cpu_name", "")
    return bool(processor.get("amx_bf16" if is_intel else "avx512_bf16"))


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[object]:
    dtype = product_type(device, on_cpu)
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype=dtype)
