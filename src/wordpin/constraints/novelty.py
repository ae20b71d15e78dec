"""No sentence repeats a training sentence or a rare span, unless copies are allowed, and none has removed text."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from pydantic import StrictBool

from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.brief import Brief

COPIED, REMOVED = "were training sentences", "held text that was removed from the corpus"


@dataclass(frozen=True)
class Novelty(Constraint):
    key, value_type, expects = "allow_copies", StrictBool, "true or false"

    allow_copies: bool
    trained_on: Callable[[list[list[str]]], list[bool]]
    holds_removed: Callable[[list[str]], bool]

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--allow-copies", action="store_true", help="allow training sentences and rare spans")

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value), earlier.scope.trained_on, earlier.scope.holds_removed)

    def briefed(self, brief: Brief) -> Brief:
        return replace(brief, allow_copies=self.allow_copies)

    def fault(self, candidate: Candidate) -> str | None:
        tokens = candidate.corpus_tokens
        if self.holds_removed(tokens):
            return REMOVED
        return COPIED if not self.allow_copies and self.trained_on([tokens])[0] else None


@dataclass(frozen=True)
class NoRareSpans(Constraint):
    """A writer can give back a secret in a sentence that is no copy. `corpus.rare` says what a rare span is."""

    holds_rare_span: Callable[[list[str], frozenset[str]], bool] | None  # None if copies are allowed
    pinned: frozenset[str]

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        brief, scope = earlier.brief, earlier.scope
        parts = (part for word in scope.tokeniser.whole for part in scope.tokeniser.plain(word))
        return cls(None if brief.allow_copies else scope.holds_rare_span, brief.pinned_tokens.union(parts))

    def fault(self, candidate: Candidate) -> str | None:
        is_repeated = self.holds_rare_span and self.holds_rare_span(candidate.corpus_tokens, self.pinned)
        return "repeated a rare span of the corpus" if is_repeated else None
