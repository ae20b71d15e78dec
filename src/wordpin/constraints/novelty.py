"""No sentence has exactly the words of a training sentence, unless the request allows copies."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from pydantic import StrictBool

from wordpin.constraints.base import Candidate, Constraint, Constraints

COPIED = "were training sentences"


@dataclass(frozen=True)
class Novelty(Constraint):
    key, value_type, expects = "allow_copies", StrictBool, "true or false"

    allow_copies: bool
    trained_on: Callable[[list[list[str]]], list[bool]]

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--allow-copies", action="store_true", help="do not leave out training sentences")

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value), earlier.scope.trained_on)

    def fault(self, candidate: Candidate) -> str | None:
        return COPIED if not self.allow_copies and self.trained_on([candidate.tokens])[0] else None
