"""Holds the vocabulary that every model shares: the reserved tokens, and then the words from commonest to rarest."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordpin.storage import read_table, write_table
from wordpin.text import marks, repairs, spelling
from wordpin.text.lexicon import Lexicon

RESERVED = spelling.RESERVED
UNK, SOS, EOS = range(len(RESERVED))


class Vocabulary:
    def __init__(self, words: Sequence[str], counts: Sequence[int], written: Sequence[str]) -> None:
        self.words = list(words)
        self.counts = list(counts)
        self.written = list(written)  # This is each word's usual case inside a sentence.

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """This mask is true for every token except punctuation, symbols and the reserved tokens."""
        return np.array([marks.is_word(word) and word not in RESERVED for word in self.words])

    @cached_property
    def is_address(self) -> NDArray[np.bool_]:
        return np.array(list(map(repairs.is_address, self.words)))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.ids)

    def usual_case(self, token: str) -> str:
        """Returns a token as the corpus usually writes it inside a sentence.

        A token that has capitals, or is unknown, stays as it is.
        """
        return self.written[self.ids[token]] if token in self.ids else token

    def known(self, tokens: Iterable[str]) -> list[int]:
        return [self.ids[token] for token in tokens if token in self.ids]

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.ids.get(token, UNK) for token in tokens]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[index] for index in ids]

    def save(self, path: Path) -> None:
        write_table(path, pa.table({"word": self.words, "count": self.counts, "written": self.written}))

    @classmethod
    def load(cls, path: Path) -> Self:
        columns = read_table(path).to_pydict()
        return cls(columns["word"], columns["count"], columns["written"])


def function_word_count(vocabulary_size: int) -> int:
    """Returns how many of the commonest words count as function words: 100, or a fifth of a small vocabulary."""
    return min(100, vocabulary_size // 5)


def content_words(counts: Mapping[str, int]) -> list[str]:
    """Returns the words that are not function words, commonest first. They are the ones worth pinning."""
    ranked = sorted(filter(str.isalpha, counts), key=lambda word: -counts[word])
    return ranked[function_word_count(len(ranked)) :]
