"""Loads a model with transformers, from the files that were hashed and from no others. It never runs a model's code."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles

REDIRECTS = {"adapter_config.json"}  # transformers would follow it to another model, which nobody has hashed


def load_tokenizer(files: ModelFiles) -> Any:
    return _loaded(files, "AutoTokenizer")


def load_subword_tokenizer(files: ModelFiles) -> tuple[Tokenizer, int]:
    """Returns a writer's tokenizer and its start token. For most models this does not import transformers."""
    tokenizer, start = None, None
    with suppress(Exception):  # the tokenizers library raises no narrower kind. transformers will word the error
        if {"tokenizer.json", "tokenizer_config.json"} <= files.sha256.keys():
            tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
            config = json.loads((files.folder / "tokenizer_config.json").read_bytes())
            start = tokenizer.token_to_id(config.get("bos_token") or config.get("eos_token"))
    if tokenizer is None or start is None:
        whole = load_tokenizer(files)
        tokenizer = getattr(whole, "backend_tokenizer", None)
        start = whole.eos_token_id if whole.bos_token_id is None else whole.bos_token_id
    if tokenizer is None:
        raise UserError(f"{files.name} cannot be a writer: its tokenizer has no form for the tokenizers library.")
    if start is None:
        raise UserError(
            f"The tokenizer of {files.name} has no start token. Set bos_token in its tokenizer_config.json."
        )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # so that a word such as "<|im_end|>" stays text
    return tokenizer, start


def load_model(files: ModelFiles, kind: str = "AutoModelForCausalLM", dtype: Any = torch.float32) -> Any:
    """Loads a frozen model. The default is float32, since most processors only emulate bfloat16."""
    return _loaded(files, kind, dtype=dtype, use_safetensors=True).eval().requires_grad_(False)


@contextmanager
def memory_errors(name: str) -> Iterator[None]:
    """Turns an out-of-memory error into a UserError that names the model."""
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
    link = shutil.copyfile if os.name == "nt" else os.symlink  # few users of Windows may make symbolic links
    with tempfile.TemporaryDirectory() as folder, memory_errors(files.name):
        for name in files.sha256.keys() - REDIRECTS:
            link((files.folder / name).resolve(), Path(folder, name))
        try:
            return getattr(transformers, kind).from_pretrained(folder, trust_remote_code=False, **options)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).replace(folder, files.name).strip().partition("\n")[0]
            if "trust_remote_code" in str(error):
                cause = "it brings code of its own, which wordpin never runs."
            raise UserError(f"The model {files.name} cannot be loaded: {cause:.300}") from error
