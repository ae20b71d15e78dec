"""The network that is trained: a base model with LoRA adapters and Coupled-RNN's position signals.

Only the adapters and the signals' embeddings are saved. Generation uses `inference.runtime` instead.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import save
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from wordpin.errors import UserError
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.settings import AdapterModel
from wordpin.inference.hub.files import ModelFiles, licence_of
from wordpin.inference.hub.loading import load_model
from wordpin.inference.runtime.adapters import Adapters, signal_vectors
from wordpin.inference.runtime.llama import llama_config
from wordpin.inference.runtime.rows import RowRuntime, layer_states, run_rows, whole_rows
from wordpin.inference.runtime.tree import ROOT, SIGNALS, Tree
from wordpin.storage import write_bytes, write_json

SHAPE_STEP = 16  # lengths are padded to a multiple of this, since bfloat16 compiles a kernel for each new shape


class AdapterNetwork(nn.Module):
    def __init__(self, base: ModelFiles, settings: AdapterModel, format: InputFormat) -> None:
        """Raises UserError, before any training, if no runtime could serve this base model."""
        super().__init__()
        self.base, self.settings, self.format = base, settings, format
        self.lm, self._takes_trees = load_model(base), llama_config(base) is not None
        if not self._takes_trees:
            RowRuntime(self.lm, Adapters(), self.lm.device).require_sound(base.name)
        else:
            self.lm.set_attn_implementation("eager")  # with a tree's mask, the fused kernel is slower on a CPU
        size = self.lm.get_input_embeddings().embedding_dim
        self.embedding = nn.Embedding.from_pretrained(torch.zeros(SIGNALS * format.signal_rows, size), freeze=False)
        layers = "|".join(map(re.escape, _adapted_layers(self.lm)))
        is_transposed = any(isinstance(layer, Conv1D) for layer in self.lm.modules())  # as in GPT-2
        config = peft.LoraConfig(
            r=settings.rank, lora_alpha=settings.rank, target_modules=layers, fan_in_fan_out=is_transposed
        )
        peft.inject_adapter_in_model(config, self.lm)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        """Returns the next token's log-probabilities after each of `nodes`, as [nodes, vocabulary]."""
        if self._takes_trees:
            padded = tree.branch()
            padded.add(ROOT, [0] * (-len(tree) % SHAPE_STEP))
            logits = self._run_tree(padded, [*nodes, *[0] * (-len(nodes) % SHAPE_STEP)]).logits[0, : len(nodes)]
        else:
            rows, places = whole_rows(tree, nodes)
            logits = run_rows(self.lm, self.embedding.weight, tree, rows, use_cache=False).logits[places]
        return logits.float().log_softmax(1)

    def log_probs(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        return self(tree, nodes)

    def states(self, tree: Tree, depth: float) -> Tensor:
        if self._takes_trees:
            return layer_states(self._run_tree(tree, [0], output_hidden_states=True), depth)[0]
        rows, places = whole_rows(tree, range(len(tree)))
        output = run_rows(self.lm, self.embedding.weight, tree, rows, use_cache=False, output_hidden_states=True)
        return layer_states(output, depth)[places]

    def _run_tree(self, tree: Tree, nodes: Sequence[int], **options: Any) -> Any:
        """Runs all examples as one row, in which each token attends only to its own ancestors."""
        columns = [tree.tokens], [tree.signals], [tree.new_positions()], nodes
        tokens, signals, positions, kept = (torch.tensor(column, device=self.device) for column in columns)
        return self.lm(
            inputs_embeds=self.lm.get_input_embeddings()(tokens) + signal_vectors(self.embedding.weight, signals),
            position_ids=positions,
            attention_mask=torch.from_numpy(tree.new_mask()).to(self.device)[None, None],
            use_cache=False,
            logits_to_keep=kept,
            **options,
        )

    def state_dict(self, *_: Any, **__: Any) -> dict[str, Any]:  # type: ignore[override]
        return {name: value.detach() for name, value in self.named_parameters() if value.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        if state_dict.keys() != self.state_dict().keys():
            raise UserError(f"These adapters do not fit {self.base.name}.")
        return super().load_state_dict(state_dict, strict=False)

    def save(self, folder: Path) -> None:
        base = self.base.record | {"licence": licence_of(self.base)}
        facts = {"kind": "Adapters", "settings": asdict(self.settings), "format": asdict(self.format), "base": base}
        write_json(folder / "model.json", facts)
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        write_bytes(folder / "weights.safetensors", save(weights))


@torch.no_grad()
def _adapted_layers(lm: Any) -> list[str]:
    """Returns the names of the plain linear layers that text passes through: no experts, routers or image towers."""
    plain = {layer: name for name, layer in lm.named_modules() if type(layer) in (nn.Linear, Conv1D)}
    plain.pop(lm.get_output_embeddings(), None)
    used: set[nn.Module] = set()
    hooks = [layer.register_forward_hook(lambda layer, *_: used.add(layer)) for layer in plain]
    lm(input_ids=torch.tensor([[1, 2]]), use_cache=False)
    for hook in hooks:
        hook.remove()
    return [name for layer, name in plain.items() if layer in used]
