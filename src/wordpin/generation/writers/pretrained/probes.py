"""Reads labels as the bundles of releases 0.2.0 and 0.3.0 do: by linear probes on the writer's own hidden states."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor

from wordpin.generation.writers.pretrained.examples import Example
from wordpin.generation.writers.pretrained.scoring import Scorer
from wordpin.inference.labels.classifier import probabilities_of

FILE = "discriminators.safetensors"


def load_probes(folder: Path) -> dict[str, Tensor]:
    """Returns each attribute's layer. A later bundle has none."""
    return load_file(folder / FILE) if (folder / FILE).exists() else {}


def probed(layer: Tensor, scorer: Scorer, examples: list[Example]) -> NDArray[np.float64]:
    return probabilities_of(layer, torch.from_numpy(scorer.features(examples))).double().numpy()
