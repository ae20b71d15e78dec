"""How hard the search tries. It promises nothing about a sentence, but it decides which are found."""

import argparse
from dataclasses import dataclass, replace
from typing import Self, get_args

from wordpin.constraints.base import Constraint, Constraints
from wordpin.constraints.brief import Brief, EffortLevel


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

    def briefed(self, brief: Brief) -> Brief:
        return replace(brief, effort=self.level)
