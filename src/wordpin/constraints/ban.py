"""Words and phrases that must not appear. Whoever bans "film" does not want "film's" or "film-making" either."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.values import TEXTS, Texts, refuse_reserved
from wordpin.text.tokens import Phrase, phrases

SEPARATOR = re.compile(r"\||(?<=[^\d\s]),|(?<=\d),(?!\d)")  # but not in "1,000", nor a comma by itself
JOINT = re.compile("['-]")


@dataclass(frozen=True)
class Ban(Constraint):
    key, value_type, expects = "ban", Texts, TEXTS

    phrases: frozenset[Phrase]

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--ban", metavar="W", action="append", help="a word or phrase that must not appear")

    @staticmethod
    def merged(from_flags: tuple[str, ...], from_line: tuple[str, ...]) -> tuple[str, ...]:
        return from_flags + from_line

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        entries = (entry for text in value or () for entry in SEPARATOR.split(refuse_reserved(text)))
        return cls(frozenset(tuple(tokens) for entry in entries if (tokens := earlier.scope.tokeniser(entry))))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(phrase[0] for phrase in self.phrases if len(phrase) == 1)

    @cached_property
    def _sizes(self) -> set[int]:
        return set(map(len, self.phrases)) - {1}

    @property
    def masks(self) -> bool:
        return bool(self._words)

    def permits(self, token: str) -> bool:
        if token.isalnum():
            return token not in self._words
        # Any run of parts counts, so that a ban on "sci-fi" also holds for "sci-fi's".
        joints = [joint.start() for joint in JOINT.finditer(token)]
        starts, ends = [0, *(joint + 1 for joint in joints)], [*joints, len(token)]
        return self._words.isdisjoint(token[start:end] for start in starts for end in ends)

    def is_broken_by(self, tokens: Sequence[str]) -> bool:
        has_phrase = any(phrase in self.phrases for size in self._sizes for phrase in phrases(tokens, size))
        return has_phrase or not all(map(self.permits, tokens))

    def fault(self, candidate: Candidate) -> str | None:
        return "held a banned phrase" if self.is_broken_by(candidate.tokens) else None
