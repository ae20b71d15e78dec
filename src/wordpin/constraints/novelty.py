"""No sentence has exactly the words of a training sentence, unless copies are allowed, and none has removed text."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from pydantic import StrictBool

from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.brief import Brief

COPIED = "were training sentences"


@dataclass(frozen=True)
class Novelty(Constraint):
    key, value_type, expects = "allow_copies", StrictBool, "true or false"

    allow_copies: bool
    trained_on: Callable[[list[list[str]]], list[bool]]
    holds_removed: Callable[[list[str]], bool]

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--allow-copies", action="store_true", help="do not leave out training sentences")

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value), earlier.scope.trained_on, earlier.scope.holds_removed)

    def briefed(self, brief: Brief) -> Brief:
        return replace(brief, allow_copies=self.allow_copies)

    def fault(self, candidate: Candidate) -> str | None:
        # The corpus has "C++" as three tokens, and a request that pins it has it as one.
        tokens = candidate.tokeniser.plain(candidate.text) if candidate.tokeniser.whole else candidate.tokens
        if self.holds_removed(tokens):
            return "held text that was removed from the corpus"
        return COPIED if not self.allow_copies and self.trained_on([tokens])[0] else None
