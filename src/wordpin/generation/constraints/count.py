"""What positions and lengths count: every token, or only words, without the punctuation."""

import argparse
from dataclasses import dataclass, replace
from typing import Literal, Self

from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Unit


@dataclass(frozen=True)
class Count(Constraint):
    key, value_type, expects = "count", Literal["tokens", "words"], "tokens or words"

    unit: Unit

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--count", choices=["tokens", "words"], help="what positions and lengths count (tokens)")

    @classmethod
    def parse(cls, value: str | None, earlier: Constraints) -> Self:
        return cls(Unit(value or "tokens"))

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, unit=self.unit)
