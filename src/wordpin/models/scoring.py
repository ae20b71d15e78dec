"""Runs a model over more sentences than fit in one batch."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences

BATCH = 256


@torch.no_grad()
def in_batches(sentences: Sentences, score_rows: Callable[[Ints], Tensor]) -> NDArray[np.float64]:
    """Calls `score_rows` on each batch of row indices, without gradients, and concatenates the results."""
    return torch.cat([score_rows(rows) for rows in sentences.batches(BATCH)]).cpu().numpy().astype(np.float64)


def outputs_of(model: Callable[[Sentences], Tensor], sentences: Sentences) -> NDArray[np.float64]:
    """Returns the model's output for every sentence."""
    return in_batches(sentences, lambda rows: model(sentences.take(rows)))
