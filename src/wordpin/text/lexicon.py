"""Provides a set of words that can also be searched by prefix."""

import bisect
from collections.abc import Collection
from functools import cached_property


class Lexicon:
    def __init__(self, words: Collection[str]) -> None:
        self.words = words

    def __contains__(self, word: str) -> bool:
        return word in self.words

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)

    def has_prefix(self, letters: str) -> bool:
        """Returns whether any word starts with these letters."""
        at = bisect.bisect_left(self._sorted, letters)
        return at < len(self._sorted) and self._sorted[at].startswith(letters)
