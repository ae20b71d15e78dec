"""The base class of the networks that read text. It has the embeddings, dropout, and a GRU pass in either direction."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import EOS, RESERVED, SOS, UNK
from wordpin.models.embedding import Embedding
from wordpin.models.framed import framed
from wordpin.models.gru import GRU, Lookup
from wordpin.models.network import Network
from wordpin.models.packing import Packing, pick
from wordpin.models.pruning import prunes
from wordpin.models.settings import ModelSettings


class EmbeddedText:
    """A batch of sentences with the embeddings of its words.

    On a CPU the words are looked up only once, because each lookup in the full table costs a gradient of that size.
    """

    def __init__(self, sentences: Sentences, embedding: Embedding) -> None:
        self.sentences, self._embedding = framed(sentences, embedding.weight.device), embedding
        self.at = self.sentences.at
        if prunes(embedding.weight):
            self._words = np.union1d(sentences.tokens, [UNK, SOS, EOS])
            self._vectors = embedding.of(self._words)

    def lookup(self, words: Tensor) -> Lookup:
        if not prunes(words):
            return Lookup(self._embedding(words), np.arange(len(words)))
        distinct, entries = np.unique(words.numpy(), return_inverse=True)
        return Lookup(pick(self._vectors, np.searchsorted(self._words, distinct)), entries)


class Pass(NamedTuple):
    """The result of running a GRU over a batch."""

    packing: Packing
    positions: Ints  # the position in its sentence of each slot's input token
    states: Tensor  # [slots, hidden]


class TextNetwork(Network):
    def __init__(self, settings: ModelSettings, **shape: Any) -> None:
        super().__init__(settings, **shape)
        self.embedding = Embedding(shape["vocabulary_size"], settings.embedding_size or settings.hidden_size)
        self.dropout = nn.Dropout(settings.dropout)

    def embed(self, sentences: Sentences) -> EmbeddedText:
        return EmbeddedText(sentences, self.embedding)

    def read(
        self, gru: GRU, text: EmbeddedText, first: Ints, direction: int, steps: Ints, initial: Tensor | None = None
    ) -> Pass:
        """Reads `steps` tokens of each sentence from position `first`; direction 1 is rightwards, -1 leftwards."""
        packing = Packing(steps)
        positions = first[packing.rows] + direction * packing.steps
        words = self.words_at(text, packing.rows, positions)
        inputs = self.inputs(words, text.sentences, packing.rows, positions)
        return Pass(packing, positions, gru(inputs, packing, initial))

    def words_at(self, text: EmbeddedText, rows: Ints, positions: Ints) -> Lookup:
        """Returns the embeddings of the tokens at these positions, after word dropout and dropout."""
        words = text.at(rows, positions)
        if self.training and self.settings.word_dropout:
            dropped = torch.rand(len(words), device=words.device) < self.settings.word_dropout
            words = words.masked_fill(dropped & (words >= len(RESERVED)), UNK)
        table, entries = text.lookup(words)
        return Lookup(self.dropout(table), entries)

    def inputs(self, words: Lookup, sentences: Sentences, rows: Ints, positions: Ints) -> list[Lookup]:
        """Returns the terms whose sum is the GRU's input at each slot. Subclasses add positions or labels."""
        return [words]
