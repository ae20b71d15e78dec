"""Chooses the runtime for a model."""

import torch
from safetensors import SafetensorError

from wordpin.errors import UserError
from wordpin.hub.files import ModelFiles
from wordpin.hub.loading import load_model, memory_errors
from wordpin.runtime.adapters import Adapters
from wordpin.runtime.base import Runtime
from wordpin.runtime.llama import LlamaRuntime, llama_config
from wordpin.runtime.rows import RowRuntime


def load_runtime(files: ModelFiles, adapters: Adapters, device: torch.device) -> Runtime:
    with memory_errors(files.name):
        if config := llama_config(files):
            try:
                return LlamaRuntime(files, config, adapters, device)
            except SafetensorError as error:
                raise UserError(f"The model {files.name} cannot be loaded: {error}") from error
        runtime = RowRuntime(load_model(files), adapters, device)
        runtime.require_sound(files.name)
        return runtime
