"""Loads a model with transformers, from the files that were hashed and from no others. It never runs a model's code."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from wordpin.errors import UserError
from wordpin.hub.files import ModelFiles

REDIRECTS = {"adapter_config.json"}  # transformers would follow it to another model, which nobody has hashed


def load_tokenizer(files: ModelFiles) -> Any:
    return _loaded(files, "AutoTokenizer")


def load_model(files: ModelFiles, kind: str = "AutoModelForCausalLM", dtype: Any = torch.float32) -> Any:
    """In float32 unless told otherwise: transformers would keep bfloat16, which most processors only emulate."""
    return _loaded(files, kind, dtype=dtype, use_safetensors=True).eval().requires_grad_(False)


@contextmanager
def memory_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA's allocator has an error of its own.
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "allocate memory" not in str(error):
            raise
        raise UserError(
            f"There is not enough memory for {name}. Free some, choose a smaller model, or use another device."
        ) from error


def _loaded(files: ModelFiles, kind: str, **options: Any) -> Any:
    import transformers  # it takes seconds
    from safetensors import SafetensorError

    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder, memory_errors(files.name):
        for name in files.sha256.keys() - REDIRECTS:
            Path(folder, name).symlink_to((files.folder / name).resolve())
        try:
            return getattr(transformers, kind).from_pretrained(folder, trust_remote_code=False, **options)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).replace(folder, files.name).strip().partition("\n")[0]
            if "trust_remote_code" in str(error):
                cause = "it brings code of its own, which wordpin never runs."
            raise UserError(f"The model {files.name} cannot be loaded: {cause:.300}") from error
