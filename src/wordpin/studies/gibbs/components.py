"""Holds the study's trained models, and defines the result that each of its samplers returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.components import Floats, GibbsModels, Labels, load_discriminators


@dataclass(frozen=True)
class Components(GibbsModels):
    conditional_lm: LanguageModel

    @classmethod
    def load(cls, folder: Path, device: torch.device) -> Self:
        return cls(
            LanguageModel.load(folder / "lm").to(device),
            CandidateGenerator.load(folder / "candidates").to(device),
            {name: model.to(device) for name, model in load_discriminators(folder / "discriminators").items()},
            LanguageModel.load(folder / "conditional_lm").to(device),
        )

    def drop_calibration(self) -> None:
        """Resets the discriminators to their raw softmax, which is what the paper uses."""
        for model in self.discriminators.values():
            model.scale.fill_(1)
            model.shift.zero_()

    def confidence(self, sentences: Sentences, labels: Labels) -> Floats:
        """Returns, for each sentence, the lowest probability that a discriminator gives to its requested label."""
        lowest = np.ones(len(sentences))
        for attribute, values in labels.items():
            log_probs = self.discriminators[attribute].log_probs_of(sentences)
            lowest = np.minimum(lowest, np.exp(log_probs[np.arange(len(sentences)), values]))
        return lowest


def labels_at(labels: Labels, rows: Ints) -> Labels:
    return {attribute: values[rows] for attribute, values in labels.items()}


@dataclass
class SamplerResult:
    sentences: list[list[int] | None]  # one for each request; None where nothing passed the threshold
    model_calls: int = 0  # GRU steps, each of one network on one token
    # These describe every intermediate sample, [requests, samples]. They are empty if a method samples nothing.
    valid: NDArray[np.bool_] = field(default_factory=lambda: np.zeros((0, 0), dtype=bool))
    log_likelihood_per_word: Floats = field(default_factory=lambda: np.zeros((0, 0)))
