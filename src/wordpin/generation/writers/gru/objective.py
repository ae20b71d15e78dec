"""The word-level writer's training objective: each real sentence is paired with a random request that it meets."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences, ranges
from wordpin.corpus.vocabulary import UNK
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.models.scoring import in_batches
from wordpin.models.training.pivots import fixed_pivots, training_pivots

PINNED_SHARE = 0.06  # the share of tokens that are pinned; a quarter of it for the commonest words
COMMONEST_WORDS = 50
LABELS_SHOWN = 0.7
TOKENS_AT_ONCE = 1_000_000


def _drawn_requests(train: Sentences, seed: int, epoch: int) -> tuple[Sentences, Ints, NDArray[np.bool_]]:
    """Returns one epoch's sentences with some labels hidden, their pivots, and a mask of the pinned tokens."""
    generator = np.random.default_rng([3, seed, epoch])
    is_pinned = np.empty(len(train.tokens), dtype=bool)
    for first in range(0, len(is_pinned), TOKENS_AT_ONCE):
        tokens = train.tokens[(part := slice(first, first + TOKENS_AT_ONCE))]
        draws = generator.random(len(tokens), dtype=np.float32)
        is_drawn = (draws < PINNED_SHARE / 4) | ((draws < PINNED_SHARE) & (tokens >= COMMONEST_WORDS))
        is_pinned[part] = is_drawn & (tokens != UNK)
    labels = {
        attribute: np.where(generator.random(len(train)) < LABELS_SHOWN, values, NO_LABEL)
        for attribute, values in train.labels.items()
    }
    return replace(train, labels=labels), training_pivots(train, seed, epoch), is_pinned


class WriterObjective:
    def __init__(self, model: WriterNetwork, train: Sentences, dev: Sentences, seed: int) -> None:
        self.model = model
        self._train, self._dev = train, replace(dev, labels={})
        self._requests = lru_cache(1)(partial(_drawn_requests, train, seed))

    def __len__(self) -> int:
        return len(self._train)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        train, pivots, is_pinned = self._requests(epoch)
        batch, pinned = train.take(rows), np.flatnonzero(is_pinned[ranges(train.starts[rows], train.lengths[rows])])
        leftwards, rightwards = self.model(batch, pivots[rows], pinned)
        return leftwards.sum() + rightwards.sum(), int((pivots[rows] - 1).sum()) + len(batch.tokens)

    def dev_loss(self) -> float:
        """Returns the NLL per token on dev, without labels or later pins, which would give words away."""
        dev, pivots = self._dev, fixed_pivots(self._dev)
        nll = in_batches(dev, lambda rows: torch.add(*self.model(dev.take(rows), pivots[rows], rows[:0])))
        return float(nll.sum() / ((pivots - 1).sum() + len(dev.tokens)))
