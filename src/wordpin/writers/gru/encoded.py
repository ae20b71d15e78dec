"""A request in terms of word indices, and the test of whether a sentence meets it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

Phrase = tuple[int, ...]
Word = TypeVar("Word")


@dataclass(frozen=True)
class Pin:
    options: tuple[Phrase, ...]  # any one will do
    position: int | None = None  # of its first token, from 1


@dataclass(frozen=True, kw_only=True)
class Constraints:
    pins: tuple[Pin, ...] = ()
    shortest: int
    longest: int
    labels: dict[str, int] = field(default_factory=dict)
    banned: frozenset[Phrase] = frozenset()
    allowed: frozenset[int] | None = None  # besides the pinned words and punctuation
    allow_copies: bool = False

    @property
    def pinned_words(self) -> set[int]:
        return {word for pin in self.pins for option in pin.options for word in option}

    def holds_banned(self, words: Sequence[int]) -> bool:
        return any(phrase in self.banned for size in set(map(len, self.banned)) for phrase in phrases(words, size))


def phrases(words: Sequence[Word], size: int) -> Iterator[tuple[Word, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)
