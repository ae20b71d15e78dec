"""Fills the free positions of many layouts at once: leftwards from the first pinned word, and then rightwards."""

import numpy as np
import torch
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import SOS
from wordpin.generation.writers.gru.layout import FREE, first_pin_ends
from wordpin.generation.writers.gru.network import FAR, HORIZON, WriterNetwork
from wordpin.generation.writers.gru.token_sampler import TokenSampler
from wordpin.models.gru import GRU


class Decoder:
    def __init__(self, model: WriterNetwork, labels: dict[str, int], inside: TokenSampler, last: TokenSampler) -> None:
        """`last` samples a sentence's final token, and `inside` samples all the others."""
        self._model, self._inside, self._last = model, inside, last
        vector = model.label_vectors({attribute: np.array([value]) for attribute, value in labels.items()})
        self._room_tables = model.room_tables if vector is None else model.room_tables + vector

    def fill(self, layouts: Sentences, generator: np.random.Generator) -> Sentences:
        # A column for each position, from <sos> at 0, and spare ones to look ahead into.
        cells = np.full((len(layouts), layouts.lengths.max() + HORIZON + 1), FREE)
        cells[:, 0], cells[layouts.owners, layouts.positions] = SOS, layouts.tokens
        draws = torch.from_numpy(generator.random((*cells.shape, 2), dtype=np.float32))
        pivots = first_pin_ends(layouts)
        self._leftwards(cells, pivots, draws)
        self._rightwards(cells, pivots, layouts.lengths, draws)
        return Sentences(cells[layouts.owners, layouts.positions], layouts.lengths, layouts.documents)

    def _leftwards(self, cells: Ints, pivots: Ints, draws: Tensor) -> None:
        gru, order = self._model.backward_gru, np.argsort(-pivots, kind="stable")
        state = self._room_tables.new_zeros(len(cells), gru.hidden_size)
        for step in range(pivots.max() - 1):
            rows = order[: (pivots > step + 1).sum()]
            places = pivots[rows] - step - 1
            state = _step(gru, self._inputs(cells[rows, places + 1], 0, places), state)
            _write(self._inside, cells, rows, places, state, draws)

    def _rightwards(self, cells: Ints, pivots: Ints, lengths: Ints, draws: Tensor) -> None:
        model, order = self._model, np.argsort(-lengths, kind="stable")
        state = self._room_tables.new_zeros(len(cells), model.forward_gru.hidden_size)
        for place in range(1, lengths.max() + 1):
            rows = order[: (lengths >= place).sum()]
            inputs = self._inputs(cells[rows, place - 1], 1, lengths[rows] - place + 1)
            ahead = (cells[rows, place : place + HORIZON] != FREE) & (place > pivots[rows, None])
            if len(sighted := np.flatnonzero(ahead.any(1))):
                gaps = ahead[sighted].argmax(1)
                inputs[sighted] += model.pin_vectors(model.embedding.of(cells[rows[sighted], place + gaps]), gaps)
            state = _step(model.forward_gru, inputs, state)
            going, places = (lengths > place).sum(), np.full(len(rows), place)  # those that end here come last
            _write(self._inside, cells, rows[:going], places[:going], state[:going], draws)
            _write(self._last, cells, rows[going:], places[going:], state[going:], draws)

    def _inputs(self, words: Ints, side: int, room: Ints) -> Tensor:
        return self._model.embedding.of(words) + self._room_tables[side, np.minimum(room, FAR)]


def _step(gru: GRU, inputs: Tensor, state: Tensor) -> Tensor:
    return gru.step(gru.input_gates(inputs), state[: len(inputs)])


def _write(sampler: TokenSampler, cells: Ints, rows: Ints, places: Ints, states: Tensor, draws: Tensor) -> None:
    if len(free := np.flatnonzero(cells[rows, places] == FREE)):
        rows, places = rows[free], places[free]
        cells[rows, places] = sampler.pick(states[free], draws[rows, places]).numpy()
