"""Chooses the runtime for a model."""

import torch
from safetensors import SafetensorError

from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.hub.loading import load_model, memory_errors
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.base import Runtime
from wordpin.inference.runtime.llama import LlamaRuntime, llama_config
from wordpin.inference.runtime.rows import RowRuntime


def load_runtime(files: ModelFiles, adapters: Adapters, device: torch.device) -> Runtime:
    with memory_errors(files.name):
        if device.type != "mps" and (config := llama_config(files)):  # MPS has no sparse products
            try:
                return LlamaRuntime(files, config, adapters, device)
            except SafetensorError as error:
                raise UserError(f"The model {files.name} cannot be loaded: {error}") from error
        runtime = RowRuntime(load_model(files), adapters, device)
        runtime.require_sound(files.name)
        return runtime
