"""A base model with low-rank adapters and Coupled-RNN's position signals. Only those two are trained and saved."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from wordpin.errors import UserError
from wordpin.hub.files import ModelFiles, licence_of
from wordpin.hub.loading import load_model, load_tokenizer
from wordpin.storage import read_json, write_bytes, write_json
from wordpin.writers.pretrained.prompts import UNTUNED, InputFormat, Signals
from wordpin.writers.pretrained.settings import AdapterModel
from wordpin.writers.pretrained.tree import Tree


class AdapterNetwork(nn.Module):
    def __init__(
        self, base: ModelFiles, settings: AdapterModel | None, format: InputFormat, dtype: Any = torch.float32
    ) -> None:
        """Without `settings` it is the base model as it is."""
        super().__init__()
        self.base, self.settings, self.format = base, settings, format
        self.lm, self.tokenizer = load_model(base, dtype=dtype), load_tokenizer(base)
        size = self.lm.get_input_embeddings().embedding_dim
        self.embedding = nn.Embedding.from_pretrained(
            torch.zeros(len(Signals._fields) * format.signal_rows, size), freeze=not settings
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
        return layers[round(self.format.read_at * (len(layers) - 1))][0].float()

    def _run(self, tree: Tree, nodes: Sequence[int], **more: Any) -> Any:
        table = self.lm.get_input_embeddings()
        pieces, signals, positions, mask = tree.new_nodes(self.device, table.weight.dtype)
        offsets = self.format.signal_rows * torch.arange(signals.shape[1], device=self.device)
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
        base = self.base.record | {"licence": licence_of(self.base)}
        facts = {"kind": "Adapters", "settings": asdict(self.settings), "format": asdict(self.format), "base": base}
        write_json(folder / "model.json", facts)
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        write_bytes(folder / "weights.safetensors", save(weights))

    @classmethod
    def for_writing(cls, base: ModelFiles, folder: Path | None, device: torch.device) -> Self:
        """With the adapters in `folder` merged in."""
        settings, format = None, UNTUNED
        if folder:
            facts = read_json(folder / "model.json")
            settings, format = AdapterModel(**facts["settings"]), InputFormat(**facts.get("format", {}))
        network = cls(base, settings, format, "auto")  # as stored, usually at half the size of float32
        if folder:
            for parameter in (parameter for parameter in network.parameters() if parameter.requires_grad):
                parameter.data = parameter.data.float()
            network.load_state_dict(load_file(folder / "weights.safetensors"))
        network.eval().requires_grad_(False)
        on_cuda = device.type == "cuda"
        _merge_and_pack(network.lm, pack=not on_cuda and "fbgemm" in torch.backends.quantized.supported_engines)
        # Adapters would be lost in half precision's rounding. A large model without them needs the room.
        return (network if on_cuda and not folder else network.float()).to(device)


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
