"""Steers which sense of a pinned word is written, by a gloss such as "side of a river". Nothing checks the result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.generation.constraints.values import Text
from wordpin.generation.constraints.words import Words

MAX_GLOSS = 80  # characters
Gloss = Annotated[str, Field(max_length=MAX_GLOSS, pattern=r"\w"), AfterValidator(lambda text: " ".join(text.split()))]


@dataclass(frozen=True)
class Meanings(Constraint):
    key, value_type = "meaning", dict[Text, Gloss]
    expects = f"a mapping from pinned words to their meanings, each of at most {MAX_GLOSS} characters"

    asked: dict[str, str]  # by the pin's text

    @staticmethod
    def merged(from_flags: dict[str, str], from_line: dict[str, str]) -> dict[str, str]:
        return from_flags | from_line

    @classmethod
    def parse(cls, value: Mapping[str, str] | None, earlier: Constraints) -> Self:
        return cls(earlier[Words].by_pin(value or {}, "a meaning", "meanings"))

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, pins=tuple(replace(pin, meaning=self.asked.get(pin.text, "")) for pin in plan.pins))
