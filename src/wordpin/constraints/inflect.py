"""Lets a pinned or allowed word stand in any of its forms: "run" as runs, ran or running. English only."""

import argparse
from dataclasses import dataclass, replace
from typing import Self

from pydantic import StrictBool

from wordpin.constraints.base import Constraint, Constraints
from wordpin.constraints.brief import Brief
from wordpin.text.forms import forms_of
from wordpin.text.tokens import Phrase


@dataclass(frozen=True)
class Inflect(Constraint):
    key, value_type, expects = "inflect", StrictBool, "true or false"

    is_on: bool

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--inflect", action="store_true", help="pinned and allowed words may take any form")

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value))

    def briefed(self, brief: Brief) -> Brief:
        return replace(brief, inflect=self.is_on)

    def forms(self, phrase: Phrase) -> set[Phrase]:
        """The first or the last word may change, as in "looked up" and "ice creams". One with capitals is a name."""
        found = {phrase}
        if self.is_on and phrase[0].islower():
            found |= {(form, *phrase[1:]) for form in forms_of(phrase[0])}
        if self.is_on and phrase[-1].islower():
            found |= {(*phrase[:-1], form) for form in forms_of(phrase[-1])}
        return found
