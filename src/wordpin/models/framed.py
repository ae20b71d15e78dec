"""Keeps sentences on a network's device, each framed by <sos> at position 0 and <eos> at its end."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences, ranges
from wordpin.corpus.vocabulary import EOS, SOS
from wordpin.models.packing import pick, to_device


def with_markers(sentences: Sentences) -> Sentences:
    """Returns the sentences with <sos> before each and <eos> after it."""
    lengths = sentences.lengths + len((SOS, EOS))
    marked = Sentences(np.full(lengths.sum(), EOS), lengths, sentences.documents)
    marked.tokens[marked.starts] = SOS
    marked.tokens[ranges(marked.starts + 1, sentences.lengths)] = sentences.tokens
    return marked


@dataclass(frozen=True, kw_only=True)
class Framed(Sentences):
    """Sentences whose tokens are also in a tensor. Batches share it, so a corpus is sent to a GPU only once."""

    stored: Tensor
    offsets: Ints  # the index of each sentence's <sos> in `stored`

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), offsets=self.offsets[rows])

    def at(self, rows: Ints, positions: Ints) -> Tensor:
        """Returns the token at each pair of a row and a position."""
        return pick(self.stored, self.offsets[rows] + positions)


def framed(sentences: Sentences, device: torch.device) -> Framed:
    """Copies the sentences to the device, unless they are already framed."""
    if isinstance(sentences, Framed):
        return sentences
    marked = with_markers(sentences)
    stored = to_device(marked.tokens, device)
    return Framed(
        sentences.tokens, sentences.lengths, sentences.documents, sentences.labels, stored=stored, offsets=marked.starts
    )
