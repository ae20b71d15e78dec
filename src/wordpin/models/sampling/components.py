"""Loads and groups the trained models that Gibbs sampling needs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.settings import SamplingSettings, threshold_among
from wordpin.storage import read_json

Labels = dict[str, Ints]  # for each attribute, the value that each sentence is to have
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class GibbsModels:
    lm: LanguageModel
    candidates: CandidateGenerator
    discriminators: dict[str, Discriminator]

    def threshold(self, settings: SamplingSettings) -> float:
        """Returns the probability that a label must exceed. As in the paper, all attributes share one threshold."""
        values = max((len(model.shift) for model in self.discriminators.values()), default=2)
        return threshold_among(values, settings.threshold)


def load_discriminators(folder: Path) -> dict[str, Discriminator]:
    """Loads the discriminator of each attribute."""
    return {name: Discriminator.load(folder / name) for name in read_json(folder / "attributes.json")["attributes"]}


@torch.inference_mode()
def classify(
    discriminators: dict[str, Discriminator],
    vocabulary: Vocabulary,
    tokeniser: Callable[[str], list[str]],
    texts: list[str],
    attribute: str,
) -> Floats:
    """Returns the probability of each of the attribute's values, [texts, values]."""
    sentences = Sentences.of([vocabulary.encode(tokeniser(text)) for text in texts])
    return np.exp(discriminators[attribute].log_probs_of(sentences))
