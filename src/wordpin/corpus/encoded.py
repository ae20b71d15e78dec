"""Holds encoded sentences as flat arrays for training and evaluation. It needs only numpy and pyarrow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.storage import read_table
from wordpin.text.marks import END_MARKS

Ints = NDArray[np.int64]
LABEL_PREFIX = "label:"
NO_LABEL = -1


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenates `arange(start, start + length)` for each pair of a start and a length."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


@dataclass(frozen=True)
class Sentences:
    tokens: Ints  # The sentences are concatenated, without <sos> and <eos>.
    lengths: Ints
    documents: NDArray[np.uint64]
    labels: dict[str, Ints] = field(default_factory=dict)  # Each label is a value's index, or NO_LABEL.

    @classmethod
    def load(cls, path: Path) -> Self:
        table = read_table(path)
        tokens = table["tokens"].combine_chunks()
        labels = {
            name.removeprefix(LABEL_PREFIX): table[name].to_numpy().astype(np.int64)
            for name in table.column_names
            if name.startswith(LABEL_PREFIX)
        }
        flat, lengths = tokens.flatten().to_numpy(), tokens.value_lengths().to_numpy()
        return cls(flat.astype(np.int64), lengths.astype(np.int64), table["document"].to_numpy(), labels)

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> Self:
        """Makes unlabelled sentences from lists of token ids. Each sentence is its own document."""
        tokens = np.array([token for sentence in sentences for token in sentence], dtype=np.int64)
        lengths = np.array([len(sentence) for sentence in sentences], dtype=np.int64)
        return cls(tokens, lengths, np.arange(len(sentences), dtype=np.uint64))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @property
    def owners(self) -> Ints:
        """This gives the row of each token's sentence."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def positions(self) -> Ints:
        """This gives each token's position in its sentence, counted from 1."""
        return ranges(np.ones_like(self.lengths), self.lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[list[int]]:
        for start, length in zip(self.starts, self.lengths, strict=True):
            yield self.tokens[start : start + length].tolist()

    def take(self, rows: Ints) -> Self:
        tokens = self.tokens[ranges(self.starts[rows], self.lengths[rows])].astype(np.int64, copy=False)
        labels = {attribute: values[rows] for attribute, values in self.labels.items()}
        return replace(self, tokens=tokens, lengths=self.lengths[rows], documents=self.documents[rows], labels=labels)

    def end_marks(self, vocabulary: Vocabulary) -> list[int]:
        """Returns the ids of the marks that end a sentence.

        The list is empty if most sentences end without one, as headlines do.
        """
        marks = vocabulary.known(END_MARKS)
        return marks if np.isin(self.tokens[self.starts + self.lengths - 1], marks).mean() > 0.3 else []

    def batches(self, size: int) -> list[Ints]:
        """Splits the row numbers, in order, into batches of `size`."""
        return np.split(np.arange(len(self)), range(size, len(self), size))

    def head(self, count: int | None) -> Self:
        """Returns the first `count` sentences, or all of them for None.

        They are a fair sample, since splits are stored in random order.
        """
        return self if count is None or count >= len(self) else self.take(np.arange(count))
