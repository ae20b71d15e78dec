"""The word-level writer's network: Coupled-RNN's two GRUs, conditioned on the constraints that lie ahead.

The backward GRU writes from the first pinned word to the start of the sentence, and is told how far that is. The
forward GRU reads that half and continues, as in the paper's asyn-B/F model. It is told how many tokens are left, and
which pinned word is coming. It is trained on whole sentences, so it can also score what the backward GRU wrote. Both
see the labels.
"""

import numpy as np
import torch
from torch import Tensor, nn

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.gru import GRU, Lookup
from wordpin.models.output import Output
from wordpin.models.packing import Packing, pick
from wordpin.models.reading import EmbeddedText, TextNetwork
from wordpin.models.settings import ModelSettings

FAR = 12  # distances to the sentence's edge are clipped to this
HORIZON = 4  # a pinned word is seen from this many tokens before it


class WriterNetwork(TextNetwork):
    def __init__(self, settings: ModelSettings, *, vocabulary_size: int, attributes: dict[str, int]) -> None:
        super().__init__(settings, vocabulary_size=vocabulary_size, attributes=attributes)
        self.attributes = attributes
        size = self.embedding.size
        self.output = Output(self.embedding, settings.hidden_size, settings)
        self.backward_gru = GRU(size, settings.hidden_size)
        self.forward_gru = GRU(size, settings.hidden_size)
        # By the number of tokens still to write, leftwards and rightwards.
        self.room_tables = nn.Parameter(torch.randn(2, FAR + 1, size) * 0.2)
        # One more row each, the first, for "no label".
        self.label_tables = nn.ParameterList(torch.zeros(count + 1, size) for count in attributes.values())
        self.pin_projection = nn.Linear(size, size, bias=False)
        self.pin_scales = nn.Parameter(torch.ones(HORIZON, size) / torch.arange(1, HORIZON + 1)[:, None])
        self.pin_shifts = nn.Parameter(torch.zeros(HORIZON, size))

    @classmethod
    def kind(cls) -> str:
        return "Writer"

    def forward(self, sentences: Sentences, pivots: Ints, pinned: Ints) -> tuple[Tensor, Tensor]:
        """Returns two NLLs for each sentence: of the words before its pivot, leftwards, and of all, rightwards.

        Pivots count from 1. `pinned` holds indices into `sentences.tokens`, in rising order.
        """
        text = self.embed(sentences)
        right = Packing(sentences.lengths)
        states, targets = [self._rightwards(text, right, pinned)], [text.at(right.rows, right.steps + 1)]
        left_nll = states[0].new_zeros(len(sentences))
        left = Packing(pivots - 1)
        if len(left.rows):
            positions = pivots[left.rows] - left.steps
            inputs = self._inputs(text, left, positions, 0, positions - 1)
            states.append(self.backward_gru(inputs, left))
            targets.append(text.at(left.rows, positions - 1))
        nll = self.output.nll(self.dropout(torch.cat(states)), torch.cat(targets))
        if len(left.rows):
            left_nll = left.sum_rows(nll[len(right.rows) :])
        return left_nll, right.sum_rows(nll[: len(right.rows)])

    def label_vectors(self, labels: dict[str, Ints]) -> Tensor | None:
        """Returns the sum of each row's label embeddings. An attribute that is left out counts as "no label"."""
        rows = len(next(iter(labels.values()), [0]))
        tables = zip(self.attributes, self.label_tables, strict=True)
        vectors = [pick(table, labels.get(attribute, np.full(rows, -1)) + 1) for attribute, table in tables]
        return torch.stack(vectors).sum(0) if vectors else None

    def pin_vectors(self, embedded: Tensor, gaps: Ints) -> Tensor:
        """Returns the input vectors that announce pinned words, each `gaps` tokens ahead."""
        return torch.addcmul(pick(self.pin_shifts, gaps), self.pin_projection(embedded), pick(self.pin_scales, gaps))

    def _rightwards(self, text: EmbeddedText, packing: Packing, pinned: Ints) -> Tensor:
        sentences = text.sentences
        room = sentences.lengths[packing.rows] - packing.steps
        inputs = self._inputs(text, packing, packing.steps, 1, room)
        if len(pinned):
            written = sentences.starts[packing.rows] + packing.steps
            ahead = np.append(pinned, len(sentences.tokens))[np.searchsorted(pinned, written)]
            seen = ahead - written < np.minimum(room, HORIZON)
            gaps = (ahead - written)[seen]
            words = text.at(packing.rows[seen], packing.steps[seen] + 1 + gaps)
            vectors = self.pin_vectors(pick(*text.lookup(words)), gaps)
            inputs.append(Lookup(torch.cat([vectors.new_zeros(1, vectors.shape[1]), vectors]), seen * np.cumsum(seen)))
        return self.forward_gru(inputs, packing)

    def _inputs(self, text: EmbeddedText, packing: Packing, positions: Ints, side: int, room: Ints) -> list[Lookup]:
        inputs = [self.words_at(text, packing.rows, positions), Lookup(self.room_tables[side], np.minimum(room, FAR))]
        if (labels := self.label_vectors(text.sentences.labels)) is not None:
            inputs.append(Lookup(labels, packing.rows % len(labels)))
        return inputs
