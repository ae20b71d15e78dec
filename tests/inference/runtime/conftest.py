"""Tiny random models for the runtimes to run."""

import shutil

import pytest
import torch
import transformers


@pytest.fixture(scope="session")
def write_model(base_model):
    def build(folder, model_type, sizes):
        """Saves a model with the tests' tokenizer. Every weight is moved from its initial 0 or 1."""
        torch.manual_seed(0)
        ids = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
        config = transformers.AutoConfig.for_model(model_type, vocab_size=380, **ids, **sizes)
        model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
        for parameter in model.parameters():
            parameter += 0.15 * torch.randn_like(parameter)
        model.save_pretrained(folder)
        for name in ("tokenizer.json", "tokenizer_config.json"):
            shutil.copyfile(base_model / name, folder / name)
        return model

    return build
