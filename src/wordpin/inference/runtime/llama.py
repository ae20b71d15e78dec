"""A fast runtime for the Llama family, which batches the new nodes of many trees and does not import transformers.

The linear layers and attention see all rows at once, which makes a full batch cheap. Both give a row the same bits as
if it were alone.
"""

import itertools
import json
import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.adapters import Adapters, signal_vectors
from wordpin.inference.runtime.attention import Attention, KeyValueCache
from wordpin.inference.runtime.base import Pass, Runtime
from wordpin.inference.runtime.linear import Linear, layer_maker
from wordpin.inference.runtime.tree import Tree
from wordpin.models.packing import to_device

FAMILY = {"llama", "mistral", "qwen2", "qwen3"}
NEEDED = {"hidden_size", "num_attention_heads", "num_hidden_layers", "rms_norm_eps"}
LONG_WINDOW = 4096  # no prompt and sentence have this many tokens, so a sliding window this wide has no effect
BATCH_SIZES = {"cpu": 12, "cuda": 64}
OUTPUT_ROWS = 128  # through the output layer at a time, since each row of logits is as long as the vocabulary


def llama_config(files: ModelFiles) -> dict[str, Any] | None:
    """Returns the model's configuration, or None if this runtime cannot compute the model exactly."""
    try:
        config = dict(json.loads((files.folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None  # transformers will word the error
    rope = {"rope_theta": config.get("rope_theta", 10_000.0)}
    rope |= config.get("rope_parameters") or config.get("rope_scaling") or {}
    window = config.get("sliding_window") if config.get("use_sliding_window", True) else None
    is_plain = (
        config.get("model_type") in FAMILY
        and config.keys() >= NEEDED
        and config.get("hidden_act", "silu") == "silu"
        and rope.get("rope_type", rope.get("type", "default")) in ("default", "llama3")
        and (window or LONG_WINDOW) >= LONG_WINDOW
        and "quantization_config" not in config
    )
    return config | {"rope": rope} if is_plain else None


class Layer(NamedTuple):
    attention_norm: Tensor
    query_key_value: Linear
    head_norms: Tensor | None  # Qwen3's, for each head of the queries and keys
    attention_output: Linear
    feed_norm: Tensor
    gate_up: Linear
    down: Linear


class LlamaRuntime(Runtime):
    def __init__(self, files: ModelFiles, config: dict[str, Any], adapters: Adapters, device: torch.device) -> None:
        self.device, self.batch_size = device, BATCH_SIZES[device.type]
        self._heads, self._epsilon = config["num_attention_heads"], config["rms_norm_eps"]
        self._key_heads = config.get("num_key_value_heads") or self._heads
        self._head_size = config.get("head_dim") or config["hidden_size"] // self._heads
        self._frequencies = _frequencies(config["rope"], self._head_size)
        self._cache = KeyValueCache(config["num_hidden_layers"], self._key_heads, self._head_size, device)
        self._using_cache = threading.Lock()
        self._signal_table = adapters.signal_table(device)
        whole = ["model.safetensors"] if "model.safetensors" in files.weights else None  # as transformers prefers
        shards = (load_file(files.folder / file) for file in whole or files.weights)
        weights = {name: tensor for shard in shards for name, tensor in shard.items()}
        try:
            self._load(weights, config, adapters)
        except KeyError as error:
            raise UserError(f"The model {files.name} cannot be loaded: its weights lack {error}.") from error

    def _load(self, weights: dict[str, Tensor], config: dict[str, Any], adapters: Adapters) -> None:
        make_layer = layer_maker(config["hidden_size"], self.device)

        def joined(*layers: str) -> Linear:
            own = {layer: weights[f"{layer}.weight"] for layer in layers}
            biases = [weights[f"{layer}.bias"] for layer in layers if f"{layer}.bias" in weights]
            bias = torch.cat(biases) if biases else None
            return make_layer(lambda: torch.cat([adapters.merged(*each) for each in own.items()]), bias)

        def norm(name: str) -> Tensor:
            return weights[f"{name}.weight"].to(self.device, torch.float32, copy=True)

        def layer(number: int) -> Layer:
            own = f"model.layers.{number}"
            attention, head_norms = f"{own}.self_attn", None
            if f"{attention}.q_norm.weight" in weights:
                queries, keys = norm(f"{attention}.q_norm"), norm(f"{attention}.k_norm")
                head_norms = torch.stack([queries] * self._heads + [keys] * self._key_heads)
            return Layer(
                norm(f"{own}.input_layernorm"),
                joined(f"{attention}.q_proj", f"{attention}.k_proj", f"{attention}.v_proj"),
                head_norms,
                joined(f"{attention}.o_proj"),
                norm(f"{own}.post_attention_layernorm"),
                joined(f"{own}.mlp.gate_proj", f"{own}.mlp.up_proj"),
                joined(f"{own}.mlp.down_proj"),
            )

        is_tied = config.get("tie_word_embeddings") and "lm_head.weight" not in weights
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:  # packing a weight uses one core
            output = pool.submit(joined, "model.embed_tokens" if is_tied else "lm_head")
            self._layers = list(pool.map(layer, range(config["num_hidden_layers"])))
            self._output = output.result()
        # A copy, so that the file is no longer mapped, and may be replaced.
        self._embedding = weights["model.embed_tokens.weight"].to(self.device, copy=True)
        self._norm, self.vocabulary_size = norm("model.norm"), len(self._embedding)

    def open(self, tree: Tree, samples: Sequence[Sequence[int]]) -> None:
        wider = tree.branch()
        for tokens in samples:
            wider.add(len(tree) - 1, tokens)
        list(self.logits([(wider, range(len(wider)))]))
        tree.computed, tree.cache = len(tree), wider.cache

    def logits(self, passes: Sequence[Pass]) -> Iterator[Tensor]:
        trees, rows, first = [tree for tree, _ in passes], [], 0
        for tree, nodes in passes:
            rows += [first + node - tree.computed for node in nodes]
            first += len(tree) - tree.computed
        with self._using_cache:
            states = self._through(trees, len(self._layers)).index_select(0, self.tensor(rows))
        states = self._normed(states, self._norm)
        for sizes in _chunks([len(nodes) for _, nodes in passes], OUTPUT_ROWS):
            logits = self._output(states[: sum(sizes)]).split(sizes)
            # CUDA's softmax sums a row in an order that depends on its address, unless it is aligned to four values.
            yield from (part.clone() if self.vocabulary_size % 4 else part for part in logits)
            states = states[sum(sizes) :]

    def states(self, tree: Tree, depth: float) -> Tensor:
        layers = round(depth * len(self._layers))
        with self._using_cache:
            states = self._through([tree], layers)
        return self._normed(states, self._norm) if layers == len(self._layers) else states  # as transformers does

    @torch.inference_mode()
    def _through(self, trees: list[Tree], layers: int) -> Tensor:
        """Runs the first `layers` layers, and returns the states of all the trees' new nodes as [nodes, size]."""
        states = self._embedded(trees)
        cosines, sines = self._rotations(trees)
        attention, turned = Attention(trees, self._cache, self._heads), self._heads + self._key_heads
        for number, layer in enumerate(self._layers[:layers]):
            heads = layer.query_key_value(self._normed(states, layer.attention_norm)).unflatten(
                1, (-1, self._head_size)
            )
            placed = heads[:, :turned]  # the queries and keys, which know their positions
            if layer.head_norms is not None:
                placed = self._normed(placed, layer.head_norms)
            torch.add(placed.roll(self._head_size // 2, 2).mul_(sines), placed * cosines, out=heads[:, :turned])
            states += layer.attention_output(attention(number, heads))
            gate, up = layer.gate_up(self._normed(states, layer.feed_norm)).chunk(2, dim=1)
            # SiLU is written out, since torch's own rounds differently at the end of each thread's chunk.
            states += layer.down((up * gate).div_(gate.neg().exp_().add_(1)))
        for tree in trees:
            tree.computed = len(tree)
        return states

    def _embedded(self, trees: list[Tree]) -> Tensor:
        tokens = self.tensor([token for tree in trees for token in tree.tokens[tree.computed :]])
        states = self._embedding.index_select(0, tokens).float()
        if self._signal_table is None:
            return states
        signals = np.array([own for tree in trees for own in tree.signals[tree.computed :]])
        return states + signal_vectors(self._signal_table, to_device(signals, self.device))

    def _rotations(self, trees: list[Tree]) -> tuple[Tensor, Tensor]:
        """Returns the RoPE cosines and sines, each [nodes, 1, head size]. The first half of the sines is negated."""
        positions = np.array([position for tree in trees for position in tree.new_positions()])
        angles = positions[:, None, None] * self._frequencies
        cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return to_device(np.dstack([cosines, cosines]), self.device), to_device(np.dstack([-sines, sines]), self.device)

    def _normed(self, states: Tensor, weight: Tensor) -> Tensor:
        return F.rms_norm(states, states.shape[-1:], eps=self._epsilon).mul_(weight)


def _frequencies(rope: dict[str, Any], head_size: int) -> np.ndarray:
    frequencies = rope["rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)
    if rope.get("rope_type", rope.get("type")) != "llama3":
        return frequencies
    # Llama 3 scales its low frequencies down, and interpolates over the middle ones.
    turns = rope["original_max_position_embeddings"] * frequencies / math.tau
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return frequencies * (kept + (1 - kept) / rope["factor"])


def _chunks(sizes: list[int], limit: int) -> Iterator[list[int]]:
    """Splits the sizes into consecutive runs with similar sums, each of about `limit` at most."""
    part = sum(sizes) / math.ceil(sum(sizes) / limit)
    starts = itertools.accumulate(sizes, initial=0)
    for _, run in itertools.groupby(zip(starts, sizes, strict=False), key=lambda pair: pair[0] // part):
        yield [size for _, size in run]
