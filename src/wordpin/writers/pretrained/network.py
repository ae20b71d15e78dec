"""A base model with low-rank adapters and Coupled-RNN's position signals. Only those two are trained and saved."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from safetensors.torch import load_file, save
from torch import Tensor, nn

from wordpin.errors import UserError
from wordpin.storage import read_json, write_bytes, write_json
from wordpin.writers.pretrained.base_model import BaseFiles
from wordpin.writers.pretrained.settings import AdapterModel
from wordpin.writers.pretrained.tree import Signals, Tree

FAR = 12  # greater distances all look the same
ROWS = FAR + 2  # of each signal's table
READ_AT = 2 / 3  # of the layers: there the states say most about a sentence's meaning


def signals_for(to_pin: int | None, to_end: int | None, unwritten: int) -> Signals:
    return Signals(*(0 if count is None else min(max(count, 0), FAR) + 1 for count in (to_pin, to_end, unwritten)))


class AdapterNetwork(nn.Module):
    def __init__(self, base: BaseFiles, settings: AdapterModel | None, dtype: Any = torch.float32) -> None:
        """Without `settings` it is the base model as it is."""
        super().__init__()
        self.base, self.settings = base, settings
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(base.folder)
            self.lm = transformers.AutoModelForCausalLM.from_pretrained(base.folder, dtype=dtype).requires_grad_(False)
        except (OSError, ValueError) as error:
            raise UserError(f"{base.name} cannot be loaded as a causal language model: {error!s:.200}") from error
        size = self.lm.get_input_embeddings().embedding_dim
        self.embedding = nn.Embedding.from_pretrained(
            torch.zeros(len(Signals._fields) * ROWS, size), freeze=not settings
        )
        if settings:
            import peft  # a model that is used as it is starts sooner without it

            config = peft.LoraConfig(r=settings.rank, lora_alpha=settings.rank, target_modules="all-linear")
            peft.inject_adapter_in_model(config, self.lm)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        """Computes the tree's new nodes. Gives the next piece's log-probabilities after `nodes`, [nodes, pieces]."""
        return self._run(tree, nodes).logits[0].float().log_softmax(1)

    def states(self, tree: Tree) -> Tensor:
        """A middle layer's state at each new node."""
        layers = self._run(tree, [len(tree.pieces) - 1], output_hidden_states=True).hidden_states
        return layers[round(READ_AT * (len(layers) - 1))][0].float()

    def _run(self, tree: Tree, nodes: Sequence[int], **more: Any) -> Any:
        table = self.lm.get_input_embeddings()
        pieces, signals, positions, mask = tree.new_nodes(self.device, table.weight.dtype)
        offsets = ROWS * torch.arange(signals.shape[1], device=self.device)
        added = (self.embedding(signals + offsets) * (signals > 0)[..., None]).sum(1)
        kept = torch.tensor(nodes, device=self.device) - tree.computed
        tree.computed = len(tree.pieces)
        return self.lm(
            inputs_embeds=table(pieces) + added.to(table.weight.dtype),
            position_ids=positions,
            attention_mask=mask,
            cache=tree.cache,
            use_cache=tree.cache is not None,
            logits_to_keep=kept,
            **more,
        )

    def state_dict(self, *_: Any, **__: Any) -> dict[str, Any]:  # type: ignore[override]
        return {name: value.detach() for name, value in self.named_parameters() if value.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        if state_dict.keys() != self.state_dict().keys():
            raise UserError(f"These adapters do not fit {self.base.name}.")
        return super().load_state_dict(state_dict, strict=False)

    def save(self, folder: Path) -> None:
        assert self.settings
        write_json(
            folder / "model.json", {"kind": "Adapters", "settings": asdict(self.settings), "base": self.base.record}
        )
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        write_bytes(folder / "weights.safetensors", save(weights))

    @classmethod
    def for_writing(cls, base: BaseFiles, folder: Path | None) -> Self:
        """With the adapters in `folder` merged in, on CUDA if there is a card."""
        settings = AdapterModel(**read_json(folder / "model.json")["settings"]) if folder else None
        network = cls(base, settings, "auto")  # as stored, usually at half the size of float32
        if folder:
            for parameter in (parameter for parameter in network.parameters() if parameter.requires_grad):
                parameter.data = parameter.data.float()
            network.load_state_dict(load_file(folder / "weights.safetensors"))
        network.eval().requires_grad_(False)
        on_cuda = torch.cuda.is_available()
        _merge_and_pack(network.lm, pack=not on_cuda and "fbgemm" in torch.backends.quantized.supported_engines)
        # Adapters would be lost in half precision's rounding. A large model without them needs the room.
        return (network if on_cuda and not folder else network.float()).to("cuda" if on_cuda else "cpu")


class PackedLinear(nn.Module):
    """Weights in float16, laid out for the processor, and arithmetic in float32.

    A step of drafting has few rows, so it waits on memory. Unlike int8, this changes no sentence's quality.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        bias = None if layer.bias is None else layer.bias.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.float(), bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


def _merge_and_pack(module: nn.Module, pack: bool) -> None:
    """One layer at a time, so that the whole model is never held in float32."""
    for name in [name for name, _ in module.named_children()]:
        layer: Any = module.get_submodule(name)
        if hasattr(layer, "base_layer"):
            layer.float().merge()
            layer = layer.base_layer
        _merge_and_pack(layer, pack)
        setattr(module, name, PackedLinear(layer) if pack and isinstance(layer, nn.Linear) else layer)
