"""How hard the search tries. It promises nothing about a sentence, but it decides which are found."""

import argparse
from dataclasses import dataclass, replace
from typing import Self, get_args

from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, EffortLevel


@dataclass(frozen=True)
class Effort(Constraint):
    key, value_type, expects = "effort", EffortLevel, "quick, normal or careful"

    level: EffortLevel

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--effort", choices=get_args(EffortLevel), help="trades speed for sense (normal)")

    @classmethod
    def parse(cls, value: EffortLevel | None, earlier: Constraints) -> Self:
        return cls(value or "normal")

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, effort=self.level)
