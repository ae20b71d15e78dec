"""Coupled-RNN (Song and others): from a desired word, one GRU writes leftwards and another writes rightwards.

The seven variants differ in two switches: whether positions are added to the inputs, and what the forward GRU is told
about the backward half.
"""

import numpy as np
import torch
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.embedding import sinusoids
from wordpin.models.gru import GRU, Lookup
from wordpin.models.output import Output
from wordpin.models.packing import pick
from wordpin.models.reading import EmbeddedText, Pass, TextNetwork
from wordpin.models.settings import VARIANTS, ModelSettings


class CoupledRNN(TextNetwork):
    position_table: Tensor
    temperature: Tensor

    def __init__(self, settings: ModelSettings, *, variant: str, vocabulary_size: int, max_tokens: int) -> None:
        super().__init__(settings, variant=variant, vocabulary_size=vocabulary_size, max_tokens=max_tokens)
        self.uses_positions, self.coupling = VARIANTS[variant]
        self.max_tokens = max_tokens
        size = self.embedding.size
        self.output = Output(self.embedding, settings.hidden_size, settings)
        self.backward_gru = GRU(size, settings.hidden_size)
        self.forward_gru = GRU(size, settings.hidden_size)
        if self.coupling == "weighted":
            self.coupling_gru = GRU(size, settings.hidden_size)
        self.register_buffer("position_table", sinusoids(max_tokens + 1, size), persistent=False)
        # The temperature is saved with the weights, because decoding must use the one that training ended with.
        self.register_buffer("temperature", torch.ones(()))

    def forward(self, sentences: Sentences, pivots: Ints) -> tuple[Tensor, Tensor]:
        """Returns the NLL of each sentence's left half and that of its right half, [sentences] each.

        `pivots` holds the positions of the desired words, counted from 1.
        """
        text = self.embed(sentences)
        left = self.read(self.backward_gru, text, pivots, -1, pivots)
        initial = self._couple(text, left)
        right = self.read(self.forward_gru, text, pivots, +1, sentences.lengths - pivots + 1, initial)

        targets = [
            text.at(left.packing.rows, left.positions - 1),
            text.at(right.packing.rows, right.positions + 1),
        ]
        nll = self.output.nll(self.dropout(torch.cat([left.states, right.states])), torch.cat(targets))
        left_nll, right_nll = nll.split([len(half) for half in targets])
        return left.packing.sum_rows(left_nll), right.packing.sum_rows(right_nll)

    def forward_start(self, prefixes: Sentences) -> Tensor | None:
        """Returns the forward GRU's initial state, given left halves that each end in their desired word."""
        text = self.embed(prefixes)
        return self._couple(text, self.read(self.backward_gru, text, prefixes.lengths, -1, prefixes.lengths))

    def step(self, gru: GRU, words: Tensor, positions: Tensor, state: Tensor) -> Tensor:
        inputs = self.embedding(words)
        if self.uses_positions:
            inputs = inputs + self.position_table[positions.clamp(0, self.max_tokens)]
        return gru.step(gru.input_gates(inputs), state)

    def inputs(self, words: Lookup, sentences: Sentences, rows: Ints, positions: Ints) -> list[Lookup]:
        return [words, Lookup(self.position_table, positions)] if self.uses_positions else [words]

    def _couple(self, text: EmbeddedText, left: Pass) -> Tensor | None:
        """Summarises the left halves as the forward GRU's initial state, [sentences, hidden], or None if uncoupled."""
        pivots = left.packing.lengths
        match self.coupling:
            case "none":
                return None
            case "hidden":
                states = left.states
            case "asyn":
                states = self.read(self.forward_gru, text, np.zeros_like(pivots), +1, pivots).states
            case "weighted":
                soft = self.output.soft_embedding(left.states, self.temperature)
                states = self.coupling_gru([Lookup(soft, left.packing.mirrored_slots)], left.packing)
        # Each of these runs has as many steps as the backward half, and so the same layout.
        return pick(states, left.packing.last_slots)
