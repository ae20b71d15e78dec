"""Counts the sentences of each label value that have each word, which shows a value's own words."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.storage import read_table, write_table
from wordpin.text.negation import is_negated

FILE = "label_words.parquet"  # in a bundle
INFERRED = "inferred_labels.parquet"  # in a writer's folder: the labels that its classifier gave to unlabelled rows
SENTENCES, NEGATED = -1, -2  # in place of a word, these count all of a value's sentences, and its negated ones
SMOOTHING = 2  # sentences that are added to the smaller side of a word's odds


def save_inferred(folder: Path, inferred: Mapping[str, tuple[Ints, Ints]]) -> None:
    parts = [
        pa.table({"attribute": pa.array([name] * len(rows), pa.string()), "row": rows, "value": values})
        for name, (rows, values) in inferred.items()
    ]
    write_table(folder / INFERRED, pa.concat_tables(parts))


def save_label_words(bundle: Path, writer: Path, train: Sentences, vocabulary: Vocabulary) -> None:
    size, parts = len(vocabulary), []
    rows, words = np.divmod(np.unique(train.owners * size + train.tokens), size)
    negated = np.unique(rows[np.array([is_negated([word]) for word in vocabulary.words])[words]])
    words = np.concatenate([words, np.full(len(train), SENTENCES), np.full(len(negated), NEGATED)])
    rows = np.concatenate([rows, np.arange(len(train)), negated])
    for name, given in train.labels.items():
        labels = given.astype(np.int64)
        if (writer / INFERRED).exists():
            own = _of_attribute(read_table(writer / INFERRED), name)
            labels[own["row"].to_numpy()] = own["value"].to_numpy()
        keys, counts = np.unique(
            (labels[rows] * (size - NEGATED) + words - NEGATED)[labels[rows] != NO_LABEL], return_counts=True
        )
        values, shifted = np.divmod(keys, size - NEGATED)
        parts.append(
            pa.table({"attribute": [name] * len(keys), "value": values, "word": shifted + NEGATED, "sentences": counts})
        )
    if parts:
        write_table(bundle / FILE, pa.concat_tables(parts))


class LabelWords:
    """One attribute's counts. Values are given by their index, and words by their id in the vocabulary."""

    def __init__(self, values: Ints, words: Ints, counts: Ints, size: int) -> None:
        """`size` is the number of values."""
        self.sizes, negated = (np.bincount(values, counts * (words == kind), size) for kind in (SENTENCES, NEGATED))
        self.negated_shares = negated / self.sizes.clip(min=1)
        self._values, self._words, self._counts = (own[words >= 0] for own in (values, words, counts))

    @classmethod
    def load(cls, bundle: Path, attributes: Mapping[str, list[str]]) -> dict[str, Self]:
        """Returns each attribute's counts. A bundle of release 0.3.0 or earlier has none."""
        if not (bundle / FILE).exists():
            return {}
        table, found = read_table(bundle / FILE), {}
        for name, values in attributes.items():
            own = _of_attribute(table, name)
            found[name] = cls(own["value"].to_numpy(), own["word"].to_numpy(), own["sentences"].to_numpy(), len(values))
        return found

    def words_of(self, value: int) -> tuple[Ints, Ints]:
        """Returns the words that a value's sentences have, and how many of them have each."""
        own = slice(*self._values.searchsorted([value, value + 1]))
        return self._words[own], self._counts[own]

    def rates_of(self, word: int) -> NDArray[np.float64]:
        """Returns, for each value, the share of its sentences that have the word."""
        rows = self._by_word[slice(*self._sorted_words.searchsorted([word, word + 1]))]
        return np.bincount(self._values[rows], self._counts[rows], len(self.sizes)) / self.sizes.clip(min=1)

    def log_odds(self, value: int) -> NDArray[np.float64]:
        """Returns, by word id, the log of how much oftener the value's sentences have a word than the others' do.

        The counts are smoothed towards the word's overall rate, so that a rare word gets about 0.
        """
        everywhere, own = (np.bincount(self._words, self._counts * rows) for rows in (1, self._values == value))
        share = self.sizes[value] / self.sizes.sum()
        expected = np.array([share, 1 - share]).clip(min=1e-9)[:, None]
        smoothing = SMOOTHING / expected.min()
        here, elsewhere = (np.stack([own, everywhere - own]) + smoothing * expected) / expected
        return np.log(here / elsewhere)

    @cached_property
    def _by_word(self) -> Ints:
        return np.argsort(self._words, kind="stable")

    @cached_property
    def _sorted_words(self) -> Ints:
        return self._words[self._by_word]


def _of_attribute(table: pa.Table, attribute: str) -> pa.Table:
    return table.filter(pc.equal(table["attribute"], attribute))
