"""The label classifier: a bidirectional GRU and a two-layer perceptron that give p(label | sentence)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wordpin.corpus.encoded import Sentences
from wordpin.models.gru import GRU
from wordpin.models.language import CandidateGenerator
from wordpin.models.reading import TextNetwork
from wordpin.models.scoring import in_batches
from wordpin.models.settings import ModelSettings


class Discriminator(TextNetwork):
    """Classifies a sentence by one attribute, such as sentiment.

    It max-pools the GRUs' states over time. The paper takes the last states, which needs far more labelled data.
    """

    scale: Tensor
    shift: Tensor

    def __init__(self, settings: ModelSettings, *, vocabulary_size: int, values: int) -> None:
        super().__init__(settings, vocabulary_size=vocabulary_size, values=values)
        hidden = settings.hidden_size
        self.forward_gru = GRU(self.embedding.size, hidden)
        self.backward_gru = GRU(self.embedding.size, hidden)
        self.perceptron = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.Tanh(), nn.Linear(hidden, values))
        # Set by calibration, after training.
        self.register_buffer("scale", torch.ones(()))
        self.register_buffer("shift", torch.zeros(values))
        self.embedding.weight.data.mul_(0.2)  # so that a rare word starts with little effect

    def forward(self, sentences: Sentences) -> Tensor:
        """Returns the uncalibrated logits, [sentences, values]."""
        text, lengths = self.embed(sentences), sentences.lengths
        packing, _, rightwards = self.read(self.forward_gru, text, np.ones_like(lengths), +1, lengths)
        leftwards = self.read(self.backward_gru, text, lengths, -1, lengths).states
        return self.perceptron(self.dropout(packing.max_rows(torch.cat([rightwards, leftwards], dim=1))))

    def start_from(self, candidates: CandidateGenerator) -> None:
        """Copies the candidate generator's embeddings and GRUs, which were trained on unlabelled text too."""
        for part in ("embedding", "forward_gru", "backward_gru"):
            self.get_submodule(part).load_state_dict(candidates.get_submodule(part).state_dict())

    def calibrated(self, logits: Tensor) -> Tensor:
        """Turns logits into calibrated log-probabilities, under a uniform prior over the values."""
        return (logits * self.scale + self.shift).log_softmax(-1)

    def log_probs_of(self, sentences: Sentences) -> NDArray[np.float64]:
        """Returns the calibrated log-probabilities of any number of sentences, [sentences, values]."""
        return in_batches(sentences, lambda rows: self.calibrated(self(sentences.take(rows))))
