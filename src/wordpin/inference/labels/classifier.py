"""Applies a fitted label classifier, and stores it in a writer's folder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional as F

from wordpin.inference.critic.critic import Assessment
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.labels.embedding import Embedding
from wordpin.storage import read_json, write_bytes, write_json

WEIGHTS, FACTS = "classifier.safetensors", "classifier.json"
ALONE, WITH_CRITIC = "embedding", "critic"  # an attribute has a layer for each, since the critic can be switched off


def probabilities_of(layer: Tensor, features: Tensor) -> Tensor:
    """Applies a layer of shape [values, features + 1], whose last column is the bias."""
    return F.linear(features, layer[:, :-1], layer[:, -1]).softmax(1)


def states_of(assessments: Sequence[Assessment]) -> Tensor:
    return torch.stack([each.state for each in assessments if each.state is not None]).cpu()


class LabelClassifier:
    def __init__(
        self, layers: dict[str, Tensor], facts: dict[str, Any], embedding: ModelFiles, device: torch.device
    ) -> None:
        """`layers` are named `ALONE/attribute` and `WITH_CRITIC/attribute`. `facts` are stored as JSON."""
        self.facts, self._layers, self._files, self._device = facts, layers, embedding, device

    @property
    def uses_critic(self) -> bool:
        return any(name.startswith(WITH_CRITIC) for name in self._layers)

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: own["threshold"] for name, own in self.facts["attributes"].items()}

    @cached_property
    def embedding(self) -> Embedding:
        """It is loaded on first use, so that a request without labels does not wait for it."""
        return Embedding(self._files, self._device)

    @torch.inference_mode()
    def __call__(self, texts: list[str], attribute: str, assessments: Sequence[Assessment] = ()) -> NDArray[np.float64]:
        """Returns the probabilities as [texts, values]. They are more accurate with the critic's `assessments`."""
        features, kind = self.embedding.of(texts), ALONE
        if assessments and self.uses_critic:
            features, kind = torch.cat([features, states_of(assessments)], dim=1), WITH_CRITIC
        return probabilities_of(self._layers[f"{kind}/{attribute}"], features).double().numpy()

    def save(self, folder: Path) -> None:
        write_bytes(folder / WEIGHTS, save(self._layers))
        write_json(folder / FACTS, self.facts)

    @classmethod
    def load(cls, folder: Path, embedding: ModelFiles, device: torch.device) -> Self:
        return cls(load_file(folder / WEIGHTS), read_json(folder / FACTS), embedding, device)


def facts_in(folder: Path) -> dict[str, Any]:
    """Returns what a writer's folder says about its classifier, which is nothing if it has none."""
    return read_json(folder / FACTS) if (folder / FACTS).exists() else {}


def embedding_in(folder: Path) -> dict[str, Any] | None:
    """Returns the name, revision, hashes and licence of the embedding that a writer's classifier reads."""
    return facts_in(folder).get("embedding")
