"""Asks for the corpus's own sentences, before the writer's or in their place. `generator.real` finds them."""

import argparse
from dataclasses import dataclass
from typing import Literal, Self

from wordpin.generation.constraints.base import Constraint, Constraints


@dataclass(frozen=True)
class Real(Constraint):
    key, value_type, expects = "real", Literal["first", "only"], "first or only"

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        meaning = "the corpus's own sentences come first, or no others come"
        parser.add_argument("--real", choices=["first", "only"], help=meaning)

    @classmethod
    def parse(cls, value: str | None, earlier: Constraints) -> Self:
        return cls()
