"""A receipt holds all that decided a sentence, so that it can be written again."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from wordpin.constraints.base import RULES_VERSION
from wordpin.generator.request import Request
from wordpin.lineage.manifest import Base


@cache
def this_platform() -> dict[str, str]:
    """What can change the rounding, and with it now and then a sentence."""
    return {
        "wordpin": version("wordpin"),
        "torch": str(torch.__version__),
        "numpy": np.__version__,
        "machine": f"{platform.system()} {platform.machine()} {torch.backends.cpu.get_cpu_capability()}",
        **{name: version(name) for name in ("transformers", "tokenizers", "lemminflect")},
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else "none",
    }


def receipt_of(digest: str, base: Base | None, request: Request, index: int, reranker: str | None) -> dict[str, Any]:
    """`n` is left out, since it changes no sentence. The index counts from 0."""
    return {
        "format_version": RULES_VERSION,
        "model": digest,
        **({"base": _named(base)} if base else {}),
        "request": request.constraints_as_json,
        "seed": request.seed,
        "index": index,
        **({"reranker": reranker} if reranker else {}),
        "platform": dict(this_platform()),
    }


def _named(base: Base) -> dict[str, Any]:
    weights = {name: digest for name, digest in base.sha256.items() if name.endswith(".safetensors")}
    return {"name": base.name, "revision": base.revision, "sha256": weights}
