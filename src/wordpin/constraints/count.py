"""What positions and lengths count: every token, or only words, without the punctuation."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from wordpin.constraints.base import Constraint, Constraints
from wordpin.text.marks import is_word


@dataclass(frozen=True)
class Count(Constraint):
    key, value_type, expects = "count", Literal["tokens", "words"], "tokens or words"

    unit: str

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--count", choices=["tokens", "words"], help="what positions and lengths count (tokens)")

    @classmethod
    def parse(cls, value: str | None, earlier: Constraints) -> Self:
        return cls(value or "tokens")

    @property
    def counts_marks(self) -> bool:
        return self.unit == "tokens"

    def counted(self, tokens: Sequence[str]) -> Sequence[str]:
        return tokens if self.counts_marks else list(filter(is_word, tokens))

    def size(self, tokens: Sequence[str]) -> int:
        return len(self.counted(tokens))
