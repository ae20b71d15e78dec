"""Chooses the device to run on, and the floating-point precision to use on it."""

import ctypes
import os
import platform
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from wordpin.console import say
from wordpin.corpus.encoded import Sentences
from wordpin.errors import UserError
from wordpin.models.framed import framed
from wordpin.models.training.settings import Device

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def device_named(name: Device) -> torch.device:
    """Returns the device that a setting names. Raises `UserError` if it is unknown or not available."""
    if name not in ("auto", "cpu", "cuda", "mps"):
        raise UserError(f"The device must be auto, cpu, cuda or mps, not {name!r}.")
    if name == "cpu":  # return before anything initialises CUDA
        return torch.device(name)
    if name == "auto" and not torch.cuda.is_available():  # MPS is untested, so "auto" never chooses it
        return torch.device("cpu")
    if not (torch.backends.mps if name == "mps" else torch.cuda).is_available():
        raise UserError(f"The device is set to {name}, but torch finds no such device here. Use auto or cpu.")
    if name != "mps" and not is_built_for(torch.cuda.get_device_capability(), torch.cuda.get_arch_list()):
        fault = f"This build of torch cannot run on the {torch.cuda.get_device_name()}"
        if name == "cuda":
            raise UserError(f"{fault}. Install one that can, or use the CPU.")
        say(f"{fault}, so the CPU is used.")
        return torch.device("cpu")
    return torch.device("mps" if name == "mps" else "cuda")


def is_built_for(capability: tuple[int, int], architectures: list[str]) -> bool:
    """Whether torch has code for a card. `sm_80` runs on 8.0 to 8.9, and `compute_80` on any card from 8.0 on."""
    built = [found for name in architectures if (found := re.match(r"(sm|compute)_(\d+)(\d)", name))]
    return not built or any(  # ROCm's architectures have other names
        (int(each[2]), int(each[3])) <= capability and (each[1] == "compute" or int(each[2]) == capability[0])
        for each in built
    )


def choose_device(name: Device) -> torch.device:
    """Returns the device for training, and sets up the whole process for deterministic, fast steps on it."""
    device = device_named(name)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # makes cuBLAS deterministic
        torch.use_deterministic_algorithms(True, warn_only=True)
        # Under `warn_only`, the fused attention kernels would still use their nondeterministic backward pass.
        torch.backends.cuda.enable_flash_sdp(False)
        torch.backends.cuda.enable_mem_efficient_sdp(False)
        torch.backends.cuda.enable_cudnn_sdp(False)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    keep_freed_memory()
    return device


def keep_freed_memory() -> None:
    """Stops glibc from returning freed tensors to the kernel, after which each step would page-fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in ((M_MMAP_THRESHOLD, 2**30), (M_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(option, size)


def keep_on(device: torch.device, sentences: Sentences) -> Sentences:
    """Copies the sentences to a GPU once. On the CPU it does nothing."""
    return sentences if device.type == "cpu" else framed(sentences, device)


def matmul_dtype(device: torch.device, on_cpu: bool = False) -> torch.dtype:
    """Returns the dtype for matrix products: bfloat16 where the hardware supports it, and otherwise float32.

    A CPU uses bfloat16 only if `on_cpu` is set. Unlike float16, bfloat16 needs no loss scaling.
    """
    if device.type == "cuda":
        is_supported = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_supported = on_cpu and device.type == "cpu" and is_bfloat16_faster(torch.cpu.get_capabilities())
    return torch.bfloat16 if is_supported else torch.float32


def is_bfloat16_faster(processor: Mapping[str, Any]) -> bool:
    """Returns whether this CPU multiplies faster in bfloat16. Intel's need AMX: their AVX-512 is faster in float32."""
    is_intel = "Intel" in processor.get("cpu_name", "")
    return bool(processor.get("amx_bf16" if is_intel else "avx512_bf16"))


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[object]:
    """Returns a context that autocasts to `matmul_dtype`."""
    dtype = matmul_dtype(device, on_cpu)
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype=dtype)
