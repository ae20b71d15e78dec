"""Hashes of removed text. A bundle holds them, so that it can refuse to write that text without holding it."""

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
TELLING_WORDS = 4  # a shorter sentence, such as "I agree.", may still stand inside a longer one


def _words(tokens: Iterable[str]) -> list[str]:
    """Letters and digits alone, so that case, marks and the tokeniser's settings change nothing."""
    return [word for token in tokens if (word := "".join(filter(str.isalnum, token.lower())))]


def keys_of(sentences: Iterable[Sequence[str]], telling_words: int = TELLING_WORDS) -> set[int]:
    """Of sentences as tokens. The key of a short one is marked, so that it matches only a whole sentence."""
    worded = filter(None, map(_words, sentences))
    texts = ("".join(words if len(words) >= telling_words else [".", *words]) for words in worded)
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
        if not len(self.keys):
            return False
        words = _words(tokens)
        runs = ["".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)]
        keys = hash_texts([f".{''.join(words)}", *runs])
        return bool(among(keys, self.keys).any())
