"""Coupled-RNN (Song and others): from a desired word, one GRU writes leftwards and another rightwards.

The seven variants differ in two switches: whether positions are added to the inputs, and what the forward
GRU is told about the backward half.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.embedding import EmbeddedText, Embedding, sinusoids
from wordpin.models.gru import GRU, Lookup
from wordpin.models.network import Network
from wordpin.models.output import Output
from wordpin.models.packing import Packing, pick
from wordpin.models.settings import VARIANTS, ModelSettings


class Pass(NamedTuple):
    """A GRU's run over one half of each sentence."""

    packing: Packing
    positions: Ints  # of the input at each slot
    states: Tensor  # [slots, hidden]


class CoupledRNN(Network):
    position_table: Tensor
    temperature: Tensor

    def __init__(self, settings: ModelSettings, *, variant: str, vocabulary_size: int, max_tokens: int) -> None:
        super().__init__(settings, variant=variant, vocabulary_size=vocabulary_size, max_tokens=max_tokens)
        self.uses_positions, self.coupling = VARIANTS[variant]
        self.max_tokens = max_tokens
        size = settings.embedding_size or settings.hidden_size
        self.embedding = Embedding(vocabulary_size, size)
        self.output = Output(self.embedding, settings.hidden_size, settings)
        self.backward_gru = GRU(size, settings.hidden_size)
        self.forward_gru = GRU(size, settings.hidden_size)
        if self.coupling == "weighted":
            self.coupling_gru = GRU(size, settings.hidden_size)
        self.dropout = nn.Dropout(settings.dropout)
        self.register_buffer("position_table", sinusoids(max_tokens + 1, size), persistent=False)
        # Saved with the weights: decoding must soften the backward outputs as training last did.
        self.register_buffer("temperature", torch.ones(()))

    def forward(self, sentences: Sentences, pivots: Ints) -> tuple[Tensor, Tensor]:
        """Each sentence's NLL of its backward and of its forward half. `pivots` place the desired words, from 1."""
        text = EmbeddedText(sentences, self.embedding)
        left = self._run(self.backward_gru, text, pivots, -1, pivots)
        initial = self._couple(text, left)
        right = self._run(self.forward_gru, text, pivots, +1, sentences.lengths - pivots + 1, initial)

        targets = [
            text.at(left.packing.rows, left.positions - 1),
            text.at(right.packing.rows, right.positions + 1),
        ]
        nll = self.output.nll(self.dropout(torch.cat([left.states, right.states])), np.concatenate(targets))
        left_nll, right_nll = nll.split([len(half) for half in targets])
        return left.packing.sum_rows(left_nll), right.packing.sum_rows(right_nll)

    def forward_start(self, prefixes: Sentences) -> Tensor | None:
        """The forward GRU's first state, for backward halves that each end in their desired word."""
        text = EmbeddedText(prefixes, self.embedding)
        return self._couple(text, self._run(self.backward_gru, text, prefixes.lengths, -1, prefixes.lengths))

    def step(self, gru: GRU, words: Tensor, positions: Tensor, state: Tensor) -> Tensor:
        inputs = self.embedding(words)
        if self.uses_positions:
            inputs = inputs + self.position_table[positions.clamp(0, self.max_tokens)]
        return gru.step(gru.input_gates(inputs), state)

    def _couple(self, text: EmbeddedText, left: Pass) -> Tensor | None:
        pivots = left.packing.lengths
        match self.coupling:
            case "none":
                return None
            case "hidden":
                states = left.states
            case "asyn":
                states = self._run(self.forward_gru, text, np.zeros_like(pivots), +1, pivots).states
            case "weighted":
                soft = self.output.soft_embedding(left.states, self.temperature)
                rows, steps = left.packing.rows, left.packing.steps
                sentence_order = left.packing.slots(rows, pivots[rows] - 1 - steps)
                states = self.coupling_gru([Lookup(soft, sentence_order)], left.packing)
        # Each of these runs has as many steps as the backward half, and so the same layout.
        return pick(states, left.packing.last_slots)

    def _run(
        self,
        gru: GRU,
        text: EmbeddedText,
        first: Ints,
        direction: int,
        steps: Ints,
        initial: Tensor | None = None,
    ) -> Pass:
        packing = Packing(steps)
        positions = first[packing.rows] + direction * packing.steps
        table, rows = text.lookup(packing.rows, positions)
        inputs = [Lookup(self.dropout(table), rows)]
        if self.uses_positions:
            inputs.append(Lookup(self.position_table, positions))
        return Pass(packing, positions, gru(inputs, packing, initial))
