"""A runtime for BERT and RoBERTa, on which the critic and the sentence embedding are built.

It does not import transformers, which is slow to load. Nothing is padded: rows of one length share one call of
attention.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from wordpin.calls import stop_if_over
from wordpin.errors import UserError
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.linear import Linear, layer_maker
from wordpin.models.packing import to_device

BATCH = 48  # sentences
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
Norm = Callable[[Tensor], Tensor]
Row = Sequence[int]  # a sentence's tokens


class EncoderLayer(NamedTuple):
    query_key_value: Linear
    attention_output: Linear
    attention_norm: Norm
    up: Linear
    down: Linear
    feed_norm: Norm


class Encoder:
    def __init__(self, files: ModelFiles, device: torch.device) -> None:
        config = json.loads((files.folder / "config.json").read_bytes())
        if config.get("model_type") not in MODEL_TYPES or "model.safetensors" not in files.sha256:
            raise UserError(f"{files.name} must be a BERT or RoBERTa model, with its weights in model.safetensors.")
        stored = load_file(files.folder / "model.safetensors")
        weights = {name.removeprefix("roberta.").removeprefix("bert."): own.float() for name, own in stored.items()}
        self.device, self._heads = device, config["num_attention_heads"]
        make_layer = layer_maker(config["hidden_size"], device)

        def joined(*names: str) -> Linear:
            own, biases = ([weights[f"{name}.{part}"] for name in names] for part in ("weight", "bias"))
            return make_layer(lambda: torch.cat(own), torch.cat(biases))

        def norm(name: str) -> Norm:
            weight, bias = (weights[f"{name}.{part}"].to(device, copy=True) for part in ("weight", "bias"))
            return lambda states: F.layer_norm(states, weight.shape, weight, bias, config["layer_norm_eps"])

        def layer(number: int) -> EncoderLayer:
            own = f"encoder.layer.{number}"
            return EncoderLayer(
                joined(*(f"{own}.attention.self.{part}" for part in ("query", "key", "value"))),
                joined(f"{own}.attention.output.dense"),
                norm(f"{own}.attention.output.LayerNorm"),
                joined(f"{own}.intermediate.dense"),
                joined(f"{own}.output.dense"),
                norm(f"{own}.output.LayerNorm"),
            )

        words, positions, kinds = (
            weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:  # packing a weight uses one core
            if can_guess := "lm_head.bias" in weights:
                output = pool.submit(make_layer, lambda: words, weights["lm_head.bias"].clone())
            self._layers = list(pool.map(layer, range(config["num_hidden_layers"])))
        if can_guess:
            self._guess, self._guess_norm = joined("lm_head.dense"), norm("lm_head.layer_norm")
            self._output = output.result()
        self._words = words.to(device, copy=True)
        first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._positions = (positions[first_position:] + kinds[0]).to(device)
        self._embedding_norm = norm("embeddings.LayerNorm")
        self.longest_row = len(self._positions)

    def states(self, rows: Sequence[Row]) -> Iterator[Tensor]:
        """Yields the states after each layer, as [tokens of all rows, size]. Rows sorted by length are fastest."""
        tokens = self._tensor([token for row in rows for token in row])
        positions = self._tensor([position for row in rows for position in range(len(row))])
        states = self._embedding_norm(self._words.index_select(0, tokens) + self._positions.index_select(0, positions))
        runs = [(len(list(own)), length) for length, own in itertools.groupby(map(len, rows))]
        for layer in self._layers:
            mixed = self._attention(layer.query_key_value(states), runs)
            states = layer.attention_norm(layer.attention_output(mixed).add_(states))
            states = layer.feed_norm(layer.down(F.gelu(layer.up(states))).add_(states))
            yield states

    def guesses(self, rows: Sequence[Row], places: Sequence[tuple[int, int]]) -> Tensor:
        """Returns the log-probabilities at each (row, column) in `places`, as [places, vocabulary]."""
        starts = list(itertools.accumulate(map(len, rows), initial=0))
        *_, states = self.states(rows)
        chosen = states.index_select(0, self._tensor([starts[row] + column for row, column in places]))
        return self._output(self._guess_norm(F.gelu(self._guess(chosen)))).log_softmax(1)

    def _attention(self, heads: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        mixed = []
        for own, (count, length) in zip(heads.split([count * length for count, length in runs]), runs, strict=True):
            queries, keys, values = own.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            own = F.scaled_dot_product_attention(queries, keys, values)
            mixed.append(own.transpose(1, 2).reshape(count * length, -1))
        return torch.cat(mixed)

    def _tensor(self, values: list[int]) -> Tensor:
        return to_device(np.array(values, dtype=np.int64), self.device)


def batches_by_length(rows: Sequence[Row]) -> Iterator[list[int]]:
    """Yields batches of indices, with the rows sorted by length."""
    order = sorted(range(len(rows)), key=lambda at: len(rows[at]))
    for first in range(0, len(order), BATCH):
        stop_if_over()
        yield order[first : first + BATCH]
