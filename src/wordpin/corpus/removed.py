"""Stores hashes of text that was removed from a corpus, so that a bundle can refuse that text without holding it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordpin.corpus.hashing import among, hash_texts
from wordpin.storage import read_table, write_table

FILE = "removed.parquet"
# A removed sentence of at least this many words is refused inside longer sentences too. A shorter one, such as "I
# agree.", is refused only as a whole sentence.
MIN_WORDS_INSIDE = 4


def _words(tokens: Iterable[str]) -> list[str]:
    """Keeps only lower-case letters and digits, so that case, marks and the tokeniser's settings do not matter."""
    return [word for token in tokens if (word := "".join(filter(str.isalnum, token.lower())))]


def keys_of(sentences: Iterable[Sequence[str]], min_words: int = MIN_WORDS_INSIDE) -> set[int]:
    """Returns the hashes of tokenised sentences.

    A sentence of fewer than `min_words` words is hashed with a marker, so that it matches only a whole sentence.
    """
    worded = filter(None, map(_words, sentences))
    texts = ("".join(words if len(words) >= min_words else [".", *words]) for words in worded)
    return set(hash_texts(texts).tolist())


@dataclass(frozen=True)
class Removed:
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, dtype=np.uint64))  # sorted

    @classmethod
    def of(cls, keys: Iterable[int]) -> Self:
        return cls(np.array(sorted(keys), dtype=np.uint64))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_table(folder / FILE)["key"].to_numpy()) if (folder / FILE).exists() else cls()

    @staticmethod
    def save(folder: Path, keys: set[int]) -> None:
        if keys:
            write_table(folder / FILE, pa.table({"key": pa.array(sorted(keys), pa.uint64())}))

    def is_in(self, tokens: Sequence[str]) -> bool:
        """Returns whether a sentence is, or contains, a removed one."""
        if not len(self.keys):
            return False
        words = _words(tokens)
        runs = ["".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)]
        keys = hash_texts([f".{''.join(words)}", *runs])
        return bool(among(keys, self.keys).any())
