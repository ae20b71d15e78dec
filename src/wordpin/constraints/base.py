"""What every constraint has: a key, flags, a way to be read or refused, a mask, and a check of finished text."""

import argparse
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeVar

from wordpin.text.tokens import Tokeniser

RULES_VERSION = 2  # of the rules for writing; a receipt names those that it was written under


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What constraints need to know about a generator."""

    tokeniser: Tokeniser
    attributes: dict[str, list[str]]  # each with its values
    threshold: float  # which a label's probability must exceed
    length_limits: tuple[int, int]
    usual_lengths: tuple[int, int]  # for a request that names none
    spare_tokens: int  # beyond the pinned words, for such a request
    # Whether each sentence has the words of a training sentence.
    trained_on: Callable[[list[list[str]]], list[bool]] = field(default=lambda rows: [False] * len(rows))
    holds_removed: Callable[[list[str]], bool] = field(default=lambda tokens: False)  # text that was excluded


@dataclass(frozen=True)
class Candidate:
    """A finished text, as the checks see it."""

    cased: list[str]
    tokens: list[str]  # in small letters
    labels: Mapping[str, float]  # the probability of each value that was asked for


class Constraint:
    key: ClassVar[str]  # in Python and JSON, and the `dest` of its flag
    value_type: ClassVar[Any]  # for pydantic
    expects: ClassVar[str]  # completes "KEY must be ..."

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        raise NotImplementedError

    @staticmethod
    def from_flag(value: Any) -> Any:
        """The request's value, from the flag's."""
        return value

    @staticmethod
    def merged(from_flags: Any, from_line: Any) -> Any:
        """The value where both the flags and a line of a requests file give one."""
        return from_line

    @classmethod
    def parse(cls, value: Any, earlier: "Constraints") -> Self:
        """`value` is None if the request leaves it out. What cannot be met is refused with a UserError."""
        raise NotImplementedError

    @property
    def masks(self) -> bool:
        """Whether `permits` rules out any token."""
        return False

    def permits(self, token: str) -> bool:
        """Whether a writer may choose this token by itself. That saves drafts; the guarantee comes from `fault`."""
        return True

    def fault(self, candidate: Candidate) -> str | None:
        """How the text breaks this constraint, worded to follow a count: "12 drafts held a banned phrase"."""
        return None


Kind = TypeVar("Kind", bound=Constraint)


@dataclass(frozen=True)
class Constraints:
    """All of one request's constraints, by their class."""

    scope: Scope
    version: int = RULES_VERSION
    _members: dict[type[Constraint], Any] = field(default_factory=dict)

    def add(self, constraint: Constraint, kind: type[Constraint] | None = None) -> None:
        self._members[kind or type(constraint)] = constraint

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return self._members[kind]

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self._members.values())

    @property
    def mask(self) -> Callable[[str], bool] | None:
        """Whether a writer may choose a token, in small letters. None if it may choose any."""
        tests = [constraint.permits for constraint in self if constraint.masks]
        if len(tests) < 2:
            return next(iter(tests), None)
        return lambda token: all(test(token) for test in tests)

    def candidate(self, text: str, labels: Mapping[str, float]) -> Candidate:
        cased = self.scope.tokeniser.cased(text)
        return Candidate(cased, [token.lower() for token in cased], labels)

    def fault(self, text: str, labels: Mapping[str, float]) -> str | None:
        """The first way in which a text breaks a constraint. Nothing here depends on who wrote it."""
        candidate = self.candidate(text, labels)
        return next(filter(None, (constraint.fault(candidate) for constraint in self)), None)
