"""Loads a corpus's sentences with their original case, for a writer that is tuned on or prompted with a sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.selection import by_plainness
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.marks import END_MARKS

LABELLED_SHARE = 0.4  # the share of the chosen sentences that is divided equally among the label values


@dataclass(frozen=True)
class Texts:
    tokens: list[list[str]]  # with their case
    labels: dict[str, Ints]
    rows: Ints  # each sentence's row in the encoded split

    @classmethod
    def load(cls, paths: CorpusPaths, split: str, labels: dict[str, Ints], rows: Ints) -> Self:
        """Loads the sentences at these rows of an encoded split."""
        cased = split_rows(paths, split, "cased", rows.max(initial=0) + 1).take(rows)
        return cls([text.split(" ") for text in cased.to_pylist()], labels, rows)

    def take(self, rows: Ints) -> Self:
        labels = {name: column[rows] for name, column in self.labels.items()}
        return type(self)([self.tokens[row] for row in rows], labels, self.rows[rows])

    def plainest_first(self, vocabulary: Vocabulary, ends_in_marks: bool) -> Self:
        ordered = self.take(by_plainness(self.tokens, vocabulary))
        return replace(ordered, tokens=[_tidied(tokens, vocabulary, ends_in_marks) for tokens in ordered.tokens])


def split_rows(paths: CorpusPaths, split: str, column: str, count: int) -> pa.ChunkedArray:
    """Returns a split's column for the first `count` rows of its encoded form, which lacks a few of its rows."""
    ids, table = read_table(paths.encoded(split), ["id"])["id"][:count], read_table(paths.split(split), ["id", column])
    return table[column].take(np.flatnonzero(np.isin(table["id"].to_numpy(), ids.to_numpy()))[:count])


def _tidied(tokens: list[str], vocabulary: Vocabulary, ends_in_marks: bool) -> list[str]:
    """Returns the tokens as the generator would print them, with capitals and a closing mark."""
    first, *rest = map(vocabulary.usual_case, tokens) if all(map(str.islower, filter(str.isalpha, tokens))) else tokens
    if ends_in_marks and tokens[-1] not in END_MARKS:
        rest.append(".")
    return [first[0].title() + first[1:], *rest]


def first_rows(labels: dict[str, Ints], total: int, count: int | None) -> Ints:
    """Returns the first `count` rows, with a quota for each label value, so that a rare value is still learned."""
    count = min(count or total, total)
    shares = [
        np.flatnonzero(column == value)[: int(count * LABELLED_SHARE / (column.max() + 1) / len(labels))]
        for column in labels.values()
        for value in range(column.max() + 1)
    ]
    return np.array(list(dict.fromkeys(np.concatenate([*shares, np.arange(count)]).tolist()))[:count])
