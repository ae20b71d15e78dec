"""Predicts each attribute of a sentence with a linear probe: a calibrated logistic regression on hidden states."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional as F

from wordpin.corpus.encoded import NO_LABEL, Ints
from wordpin.models.training.discriminator import fit_calibration
from wordpin.storage import write_bytes

FILE = "discriminators.safetensors"
PENALTY = 0.05  # the L2 penalty, for standardised features

Features = NDArray[np.float32]


@dataclass(frozen=True)
class Probes:
    layers: dict[str, Tensor]  # for each attribute, [values, features + 1]; the last column is the bias

    def probabilities(self, attribute: str, features: Features) -> NDArray[np.float32]:
        layer = self.layers[attribute]
        return F.linear(torch.from_numpy(features), layer[:, :-1], layer[:, -1]).softmax(1).numpy()

    def save(self, folder: Path) -> None:
        write_bytes(folder / FILE, save(self.layers))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_file(folder / FILE))


def balanced_rows(labels: dict[str, Ints], count: int) -> Ints:
    """Returns about `count` of the first rows, with equally many for each value of each attribute.

    The rows are sorted by plainness. Each value is sampled from the same range of rows, so that the probe cannot learn
    plainness as a shortcut.
    """
    each, chosen = max(count // max(sum(column.max() + 1 for column in labels.values()), 1), 2), [np.array([0])]
    for column in labels.values():
        by_value = [np.flatnonzero(column == value) for value in np.unique(column[column != NO_LABEL])]
        last = max((rows[:each][-1] for rows in by_value), default=0)
        for rows in (rows[rows <= last] for rows in by_value):
            chosen.append(rows[np.linspace(0, len(rows) - 1, each).round().astype(int)])
    return np.unique(np.concatenate(chosen))


def fit_probe(train: Features, labels: Ints, dev: Features, dev_labels: Ints, values: int) -> Tensor:
    """Fits one probe on `train` and calibrates it on `dev`. Returns its weights, with the bias as the last column."""
    inputs, targets = torch.from_numpy(train[labels != NO_LABEL]), torch.from_numpy(labels[labels != NO_LABEL])
    mean, spread = inputs.mean(0), inputs.std(0) + 1e-6
    layer = torch.zeros(values, inputs.shape[1] + 1, requires_grad=True)
    optimiser, standard = (
        torch.optim.LBFGS([layer], max_iter=100, line_search_fn="strong_wolfe"),
        (inputs - mean) / spread,
    )
    weights = 1 / targets.bincount(minlength=values).clamp(min=1)

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = F.linear(standard, layer[:, :-1], layer[:, -1])
        value = F.cross_entropy(logits, targets, weights) + PENALTY * layer[:, :-1].square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    weight = layer.detach()[:, :-1] / spread
    bias, known = layer.detach()[:, -1] - weight @ mean, dev_labels != NO_LABEL
    if len(np.unique(dev_labels[known])) < values:  # calibration would rule out a value that dev lacks
        return torch.cat([weight, bias[:, None]], dim=1)
    scale, shift = fit_calibration(F.linear(torch.from_numpy(dev[known]), weight, bias).double(), dev_labels[known])
    return torch.cat([weight * scale, (bias * scale + shift)[:, None]], dim=1).float()
