"""Stores the corpus sentences that an endpoint may be shown, and retrieves a few as few-shot examples for a request."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from wordpin.corpus.encoded import LABEL_PREFIX, NO_LABEL, Ints
from wordpin.corpus.rare import is_seldom_counted
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints.base import Constraints
from wordpin.generation.writers.endpoint.prompts import PromptExample
from wordpin.generation.writers.texts import Texts
from wordpin.storage import read_table, write_table
from wordpin.text.detokenise import detokenise
from wordpin.text.marks import is_word

FILE = "examples.parquet"
LABEL_CREDIT, LENGTH_CREDIT = 20.0, 2.0  # a shared pinned word scores its inverse document frequency
MOST_TRIED = 2000  # the most sentences that are checked against a request's banned words


class Examples:
    def __init__(self, tokens: list[list[str]], labels: dict[str, Ints], documents: list[int]) -> None:
        self._tokens, self._labels, self._documents = tokens, labels, documents
        self._lengths = np.array(list(map(len, tokens)))
        self._rows_with: dict[str, list[int]] = defaultdict(list)
        for row, own in enumerate(tokens):
            for word in set(map(str.lower, own)):
                self._rows_with[word].append(row)

    @staticmethod
    def save(folder: Path, texts: Texts, documents: pa.ChunkedArray) -> None:
        labels = {LABEL_PREFIX + name: column for name, column in texts.labels.items()}
        columns = {
            "cased": pa.array(map(" ".join, texts.tokens), pa.string()),
            "row": texts.rows,
            "document": documents,
        }
        write_table(folder / FILE, pa.table(columns | labels))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary) -> Self:
        """Loads the examples, except those with a rare word, which may be a secret and must never be sent."""
        table = read_table(folder / FILE)
        tokens = (text.lower().split(" ") for text in table["cased"].to_pylist())
        is_plain = [not any(is_seldom_counted(token, vocabulary) for token in own) for own in tokens]
        columns = table.filter(pa.array(is_plain, pa.bool_())).to_pydict()
        labels = {
            name.removeprefix(LABEL_PREFIX): np.array(column)
            for name, column in columns.items()
            if name.startswith(LABEL_PREFIX)
        }
        return cls([text.split(" ") for text in columns["cased"]], labels, columns["document"])

    def retrieved(self, constraints: Constraints, count: int, random: np.random.Generator) -> list[PromptExample]:
        """Returns the examples for a request. The most relevant comes last, next to the request in the prompt."""
        rows = list(itertools.islice(self._permitted(self._ranked(constraints, random), constraints), count))
        return [self._example(row, constraints) for row in reversed(rows)]

    def _ranked(self, constraints: Constraints, random: np.random.Generator) -> list[int]:
        """Returns rows ranked by matching labels, words and length. Random noise gives each round other examples."""
        plan, scores = constraints.plan, random.gumbel(size=len(self._tokens))
        for attribute, value in plan.labels.items():
            scores += LABEL_CREDIT * (self._labels[attribute] == constraints.info.attributes[attribute].index(value))
        for word in sorted(plan.pinned_tokens & self._rows_with.keys()):
            scores[self._rows_with[word]] += math.log(len(scores) / len(self._rows_with[word]))
        scores += LENGTH_CREDIT * ((plan.shortest <= self._lengths) & (self._lengths <= plan.longest))
        return np.argsort(-scores)[:MOST_TRIED].tolist()

    def _permitted(self, rows: list[int], constraints: Constraints) -> Iterator[int]:
        """Skips excluded documents, and examples with a banned word, since a model echoes its examples.

        With an allow list no words are checked, because it would rule out nearly every example.
        """
        permits = constraints.mask if constraints.mask and not constraints.plan.allowed else bool
        excluded_documents = constraints.info.excluded_documents()
        for row in rows:
            own = (token for token in map(str.lower, self._tokens[row]) if token not in constraints.plan.pinned_tokens)
            if all(map(permits, own)) and self._documents[row] not in excluded_documents:
                yield row

    def _example(self, row: int, constraints: Constraints) -> PromptExample:
        """Presents a sentence as the answer to a request for its rarest other words, so that it is not copied."""
        plan, info, tokens = constraints.plan, constraints.info, self._tokens[row]
        others = dict.fromkeys(word for word in map(str.lower, tokens) if word not in plan.pinned_tokens)
        words = sorted(filter(is_word, others), key=lambda word: len(self._rows_with[word]))[: len(plan.pins)]
        shown = {name: self._labels[name][row] for name in plan.labels}
        labels = {name: info.attributes[name][value] for name, value in shown.items() if value != NO_LABEL}
        return PromptExample(detokenise(tokens), words, labels)
