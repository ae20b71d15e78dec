"""Coupled-RNN's training objective, and its likelihood of held-out sentences."""

import math
from collections.abc import Iterable
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.scoring import in_batches
from wordpin.models.training.pivots import fixed_pivots, pivot_words, training_pivots
from wordpin.studies.coupled.network import CoupledRNN

LOWEST_TEMPERATURE = 0.1


def coupling_temperature(progress: float) -> float:
    """Anneals the soft embedding's temperature from 1 to a floor. At zero the softmax would pass no gradient."""
    return LOWEST_TEMPERATURE + (1 - LOWEST_TEMPERATURE) / (1 + math.exp(12 * (progress - 0.5)))


def predicted_tokens(sentences: Sentences) -> Ints:
    """Counts each sentence's predictions: <sos>, <eos>, and every word but the desired one."""
    return sentences.lengths + 1


def sentence_nll(model: CoupledRNN, sentences: Sentences, pivots: Ints) -> NDArray[np.float64]:
    return in_batches(sentences, lambda rows: torch.add(*model(sentences.take(rows), pivots[rows])))


class CoupledObjective:
    def __init__(self, model: CoupledRNN, train: Sentences, dev: Sentences, seed: int) -> None:
        self.model = model
        self._train, self._dev = train, dev
        self._pivots = lru_cache(1)(partial(training_pivots, train, seed))

    def __len__(self) -> int:
        return len(self._train)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        batch, pivots = self._train.take(rows), self._pivots(epoch)[rows]
        self.model.temperature.fill_(coupling_temperature(progress))
        backward, forward = self.model(batch, pivots)
        return backward.sum() + forward.sum(), int(predicted_tokens(batch).sum())

    def dev_loss(self) -> float:
        nll = sentence_nll(self.model, self._dev, fixed_pivots(self._dev))
        return float(nll.sum() / predicted_tokens(self._dev).sum())

    def record(self, steps: Iterable[tuple[int, Ints]]) -> pa.Table:
        """Counts how often each word was the desired one at each position, over these (epoch, rows) steps."""
        counts = np.zeros((len(self.model.embedding.weight), self.model.max_tokens + 1), dtype=np.int32)
        for epoch, rows in steps:
            pivots = self._pivots(epoch)[rows]
            np.add.at(counts, (pivot_words(self._train.take(rows), pivots), pivots), 1)
        words, positions = np.nonzero(counts)
        return pa.table({"word": words, "position": positions, "count": counts[words, positions]})
