"""Fits one attribute's calibrated logistic regression, for two values or a thousand.

Cross-validation chooses the regularisation and calibrates the probabilities. So no labels need to be set aside, which
matters when a value has only five.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from wordpin.corpus.encoded import Ints
from wordpin.models.training.discriminator import fit_calibration

FOLDS = 4
ENOUGH_HELD_OUT = 1000  # sentences, to choose between settings
STRENGTHS = (1.0, 5.0, 25.0)  # the inverse of the L2 penalty, as scikit-learn's C
# The critic's states are worth more than the embedding for a sentiment, and less for a topic.
CRITIC_WEIGHTS = (0.5, 2.0)
COMPONENTS = 256  # the critic's states are reduced to so many principal components while fitting
STEPS = 60


class Fitted(NamedTuple):
    layer: Tensor  # [values, features + 1], on the features as they were given; the last column is the bias
    held_out: Tensor  # [sentences, values]: each sentence's probabilities from a fit that did not see it


class Examples(NamedTuple):
    embeddings: Tensor
    states: Tensor | None  # the critic's
    labels: Ints
    folds: Ints  # a sentence with a negative number is always trained on


def folds_of(labels: Ints, documents: NDArray[np.uint64]) -> Ints:
    """Deals each value's documents out to the folds in turn, so that every fold has every value."""
    folds = np.zeros(len(labels), dtype=np.int64)
    for value in np.unique(labels):
        folds[labels == value] = (np.unique(documents[labels == value], return_inverse=True)[1] + value) % FOLDS
    return folds


def fit(examples: Examples, values: int) -> Fitted:
    raw = torch.cat([part for part in examples[:2] if isinstance(part, Tensor)], dim=1)
    mean, labels, folds = raw.mean(0), torch.from_numpy(examples.labels), torch.from_numpy(examples.folds)
    held = [rows for rows in (folds == fold for fold in range(FOLDS)) if rows.any()]
    tried = held[: math.ceil(ENOUGH_HELD_OUT * FOLDS / len(labels))]

    def logits(features: Tensor, strength: float, rows: Tensor) -> Tensor:
        weight, bias = _regression(features[~rows], labels[~rows], values, strength)
        return F.linear(features[rows], weight, bias)

    def loss(choice: tuple[tuple[Tensor, Tensor], float]) -> float:
        (_, features), strength = choice
        found, true = torch.cat([logits(features, strength, rows) for rows in tried]), [labels[rows] for rows in tried]
        return min(F.cross_entropy(found * scale, torch.cat(true)).item() for scale in np.geomspace(0.3, 10, 16))

    spaces = [(projection, (raw - mean) @ projection) for projection in _projections(examples)]
    (projection, features), strength = min(itertools.product(spaces, STRENGTHS), key=loss)
    held_out = torch.zeros(len(labels), values)
    for rows in held:
        held_out[rows] = logits(features, strength, rows)
    scale, _ = fit_calibration(held_out[folds >= 0].double(), examples.labels[examples.folds >= 0], shifts=False)
    scale = scale.float().clamp(min=0.01)  # labels that are noise can give a negative one
    weight, bias = _regression(features, labels, values, strength)
    weight = weight @ projection.T
    layer = scale * torch.cat([weight, (bias - weight @ mean)[:, None]], dim=1)
    return Fitted(layer, (scale * held_out).softmax(1))


def _projections(examples: Examples) -> Iterator[Tensor]:
    """Yields the linear maps that are tried, from the centred features to those that the regression is fitted on."""
    unchanged = torch.eye(examples.embeddings.shape[1])
    if examples.states is None:
        yield unchanged
        return
    spread = (examples.states.std(0) + 1e-6) * math.sqrt(examples.states.shape[1])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        _, _, axes = torch.pca_lowrank(examples.states / spread, min(COMPONENTS, *examples.states.shape))
    yield from (torch.block_diag(unchanged, weight * axes / spread[:, None]) for weight in CRITIC_WEIGHTS)


def _regression(features: Tensor, labels: Tensor, values: int, strength: float) -> tuple[Tensor, Tensor]:
    """Returns the weight and bias of a logistic regression in which every value counts alike."""
    weight, bias = torch.zeros(values, features.shape[1], requires_grad=True), torch.zeros(values, requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=STEPS, history_size=10, line_search_fn="strong_wolfe")
    shares = 1 / labels.bincount(minlength=values).clamp(min=1)

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = F.cross_entropy(F.linear(features, weight, bias), labels, shares)
        value = value + weight.square().sum() / (2 * strength * len(labels))
        value.backward()
        return value

    optimiser.step(loss)
    return weight.detach(), bias.detach()
