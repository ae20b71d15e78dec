"""Keeps the training text out of sentences.

A sentence may not repeat a training sentence or a rare span, unless the request allows copies. It may never hold text
that was removed from the corpus.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from pydantic import StrictBool

from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan

COPIED, REMOVED = "were training sentences", "held text that was removed from the corpus"


@dataclass(frozen=True)
class Novelty(Constraint):
    key, value_type, expects = "allow_copies", StrictBool, "true or false"

    allow_copies: bool
    trained_on: Callable[[list[list[str]]], list[bool]]
    holds_removed: Callable[[list[str]], bool]

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value), earlier.info.trained_on, earlier.info.holds_removed)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, allow_copies=self.allow_copies)

    def fault(self, candidate: Candidate) -> str | None:
        tokens = candidate.corpus_tokens
        if self.holds_removed(tokens):
            return REMOVED
        return COPIED if not self.allow_copies and self.trained_on([tokens])[0] else None


@dataclass(frozen=True)
class NoRareSpans(Constraint):
    """Rejects rare spans of the corpus (see `corpus.rare`), since a sentence can leak a secret without being a copy."""

    holds_rare_span: Callable[[list[str], frozenset[str]], bool] | None  # None if copies are allowed
    pinned: frozenset[str]

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        plan, info = earlier.plan, earlier.info
        parts = (part for word in info.tokeniser.whole for part in info.tokeniser.plain(word))
        return cls(None if plan.allow_copies else info.holds_rare_span, plan.pinned_tokens.union(parts))

    def fault(self, candidate: Candidate) -> str | None:
        is_repeated = self.holds_rare_span and self.holds_rare_span(candidate.corpus_tokens, self.pinned)
        return "repeated a rare span of the corpus" if is_repeated else None
