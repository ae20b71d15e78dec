"""The language models of the Gibbs paper (Su and others).

`LanguageModel` predicts the next word. `CandidateGenerator` predicts a word from the words on both sides of it.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.gru import GRU, Lookup
from wordpin.models.output import Output
from wordpin.models.packing import pick
from wordpin.models.reading import TextNetwork
from wordpin.models.settings import ModelSettings


class LanguageModel(TextNetwork):
    """A left-to-right GRU language model.

    Given `attributes`, the number of values of each attribute, it is conditioned on the sentence's labels (Eq. 9).
    """

    def __init__(
        self,
        settings: ModelSettings,
        *,
        vocabulary_size: int,
        attributes: dict[str, int] | None = None,
        label_size: int = 0,
    ) -> None:
        super().__init__(settings, vocabulary_size=vocabulary_size, attributes=attributes, label_size=label_size)
        self.attributes = attributes or {}
        # The first row of each table stands for "no label".
        self.label_tables = nn.ParameterList(torch.randn(count + 1, label_size) for count in self.attributes.values())
        self.gru = GRU(self.embedding.size + label_size * len(self.attributes), settings.hidden_size)
        self.output = Output(self.embedding, settings.hidden_size, settings)

    @staticmethod
    def predicted_tokens(sentences: Sentences) -> Ints:
        return sentences.lengths + 1

    def forward(self, sentences: Sentences) -> Tensor:
        """Returns each sentence's negative log-likelihood, including its <eos>, [sentences]."""
        text = self.embed(sentences)
        packing, positions, states = self.read(
            self.gru, text, np.zeros_like(sentences.lengths), +1, sentences.lengths + 1
        )
        return packing.sum_rows(self.output.nll(self.dropout(states), text.at(packing.rows, positions + 1)))

    def inputs(self, words: Lookup, sentences: Sentences, rows: Ints, positions: Ints) -> list[Lookup]:
        if not self.attributes:
            return [words]
        # Concatenate the vectors by padding each with zeros and adding them.
        labels = self.label_vectors(sentences.labels)
        padded_words = Lookup(F.pad(words.table, (0, labels.shape[1])), words.rows)
        return [padded_words, Lookup(F.pad(labels, (self.embedding.size, 0)), rows)]

    def label_vectors(self, labels: dict[str, Ints]) -> Tensor:
        """Concatenates the embeddings of each sentence's labels, [sentences, attributes * label_size]."""
        tables = zip(self.attributes, self.label_tables, strict=True)
        return torch.cat([pick(table, labels[attribute] + 1) for attribute, table in tables], dim=1)


class CandidateGenerator(TextNetwork):
    """Models p(word | the words on both sides of it), which is the paper's Eq. 16. It does not see labels."""

    def __init__(self, settings: ModelSettings, *, vocabulary_size: int) -> None:
        super().__init__(settings, vocabulary_size=vocabulary_size)
        self.forward_gru = GRU(self.embedding.size, settings.hidden_size)
        self.backward_gru = GRU(self.embedding.size, settings.hidden_size)
        self.output = Output(self.embedding, 2 * settings.hidden_size, settings)

    @staticmethod
    def predicted_tokens(sentences: Sentences) -> Ints:
        return sentences.lengths

    def forward(self, sentences: Sentences) -> Tensor:
        """Returns each sentence's negative pseudo-log-likelihood: the summed NLL of each word given the others."""
        text, lengths = self.embed(sentences), sentences.lengths
        packing, positions, before = self.read(self.forward_gru, text, np.zeros_like(lengths), +1, lengths)
        after = self.read(self.backward_gru, text, lengths + 1, -1, lengths).states
        states = torch.cat([before, pick(after, packing.mirrored_slots)], dim=1)
        return packing.sum_rows(self.output.nll(self.dropout(states), text.at(packing.rows, positions + 1)))
