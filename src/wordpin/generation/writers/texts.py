"""A corpus's sentences as they were written, for a writer that learns from a few of them or is shown them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.selection import by_plainness
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.marks import END_MARKS

LABELLED_SHARE = 0.4  # of the chosen sentences, which the attributes' values share equally

LEAST_EVIDENT = 15  # sentences for each value


@dataclass(frozen=True)
class Texts:
    tokens: list[list[str]]  # with their case
    labels: dict[str, Ints]
    rows: Ints  # in the encoded split

    @classmethod
    def load(cls, paths: CorpusPaths, split: str, labels: dict[str, Ints], rows: Ints) -> Self:
        """Rows of an encoded split, as they were written."""
        cased = split_rows(paths, split, "cased", rows.max(initial=0) + 1).take(rows)
        return cls([text.split(" ") for text in cased.to_pylist()], labels, rows)

    def take(self, rows: Ints) -> Self:
        labels = {name: column[rows] for name, column in self.labels.items()}
        return type(self)([self.tokens[row] for row in rows], labels, self.rows[rows])

    def plainest_first(self, vocabulary: Vocabulary, ends_in_marks: bool) -> Self:
        ordered = self.take(by_plainness(self.tokens, vocabulary))
        return replace(ordered, tokens=[_tidied(tokens, vocabulary, ends_in_marks) for tokens in ordered.tokens])


def split_rows(paths: CorpusPaths, split: str, column: str, count: int) -> pa.ChunkedArray:
    """A split's column, for the first rows of its encoded form. Encoding drops a few, and keeps the order."""
    ids, table = read_table(paths.encoded(split), ["id"])["id"][:count], read_table(paths.split(split), ["id", column])
    return table[column].take(np.flatnonzero(np.isin(table["id"].to_numpy(), ids.to_numpy()))[:count])


def _tidied(tokens: list[str], vocabulary: Vocabulary, ends_in_marks: bool) -> list[str]:
    """As the generator will print it: with capitals and a full stop."""
    first, *rest = map(vocabulary.usual_case, tokens) if all(map(str.islower, filter(str.isalpha, tokens))) else tokens
    if ends_in_marks and tokens[-1] not in END_MARKS:
        rest.append(".")
    return [first[0].title() + first[1:], *rest]


def shown_labels(given: Sentences, evident: dict[str, Ints], attributes: dict[str, list[str]]) -> dict[str, Ints]:
    """The evident labels. Where a value is seldom evident, as the middle of five stars is, those as given must do."""
    return {
        name: column
        if np.bincount(column[column != NO_LABEL], minlength=len(attributes[name])).min() >= LEAST_EVIDENT
        else given.labels[name]
        for name, column in evident.items()
    }


def first_rows(labels: dict[str, Ints], total: int, count: int | None) -> Ints:
    """The first, with a share kept for each label: a rare one, or a source in small letters, must still be learned."""
    count = min(count or total, total)
    shares = [
        np.flatnonzero(column == value)[: int(count * LABELLED_SHARE / (column.max() + 1) / len(labels))]
        for column in labels.values()
        for value in range(column.max() + 1)
    ]
    return np.array(list(dict.fromkeys(np.concatenate([*shares, np.arange(count)]).tolist()))[:count])
