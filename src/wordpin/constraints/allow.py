"""The words that may appear besides the pinned ones and punctuation: those of a list, and never an address."""

import argparse
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.values import TEXTS, Texts
from wordpin.constraints.words import Words
from wordpin.errors import UserError
from wordpin.text.marks import is_word
from wordpin.text.repairs import is_address
from wordpin.text.tokens import Tokeniser

SEPARATOR = re.compile(r"[|;\s]+")


@dataclass(frozen=True)
class Allow(Constraint):
    key, value_type, expects = "allow", Texts, TEXTS

    words: frozenset[str] | None  # None allows all
    pinned: frozenset[str]

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        meaning = "use only these words, besides the pinned ones and punctuation"
        parser.add_argument("--allow", metavar="FILE", action="append", help=f"{meaning}; several lists add up")

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        if value is None:
            return cls(None, earlier[Words].tokens)
        words = _words_of(tuple(value), earlier.scope.tokeniser, earlier[Inflect])
        if not any(map(earlier[Ban].permits, words)):
            raise UserError("No word is left to write with: the list is empty, or every allowed word is banned.")
        return cls(words, earlier[Words].tokens)

    @property
    def masks(self) -> bool:
        return self.words is not None

    def permits(self, token: str) -> bool:
        return self.words is None or token in self.words or not is_word(token)

    def fault(self, candidate: Candidate) -> str | None:
        if any(is_address(token) and token not in self.pinned for token in candidate.tokens):
            return "held a web or mail address"
        is_met = all(self.permits(token) or token in self.pinned for token in candidate.tokens)
        return None if is_met else "held a word that is not allowed"


@lru_cache(8)
def _words_of(texts: tuple[str, ...], tokeniser: Tokeniser, inflect: Inflect) -> frozenset[str]:
    entries = (entry for text in texts for entry in SEPARATOR.split(text))
    words = frozenset(filter(is_word, (token for entry in entries for token in tokeniser(entry))))
    return frozenset(form for word in words for (form,) in inflect.forms((word,)))
