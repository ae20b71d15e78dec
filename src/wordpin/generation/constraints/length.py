"""Limits a sentence's length. A request that gives none gets the model's usual range, widened to fit its pins."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Unit
from wordpin.generation.constraints.values import Position
from wordpin.generation.constraints.words import Words
from wordpin.text.marks import unpaired

RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-\u2013]\s*(\d{1,9})\s*)?")


def _as_pair(value: Any) -> Any:
    if isinstance(value, str) and (match := RANGE.fullmatch(value)):
        return int(match[1]), int(match[2] or match[1])
    return value if isinstance(value, tuple | list) else (value, value)


def _in_order(pair: tuple[int, int]) -> tuple[int, int]:
    if pair[0] > pair[1]:
        raise UserError(f"length runs from {pair[0]} down to {pair[1]}. Give the shorter one first.")
    return pair


@dataclass(frozen=True)
class Length(Constraint):
    key, expects = "length", "a whole number from 1, or a range such as 8-12"
    value_type = Annotated[tuple[Position, Position], BeforeValidator(_as_pair), AfterValidator(_in_order)]
    json_type = int | str | tuple[int, int]

    shortest: int
    longest: int
    unit: Unit

    @classmethod
    def parse(cls, value: tuple[int, int] | None, earlier: Constraints) -> Self:
        info, unit, pins = earlier.info, earlier.plan.unit, earlier.plan.pins
        (lowest, highest), pinned = info.length_limits, sum(pin.size for pin in pins)
        ends = {pin.position + pin.size - 1: pin.text for pin in pins if pin.position}
        if value is None:
            roomy = max([pinned, *ends]) + info.spare_tokens
            woven = sum(pin.size for pin in earlier[Words].pins)  # each of these needs a word beside it
            longest = min(max(info.usual_lengths[1], roomy, lowest), highest)
            shortest = max(min(max(info.usual_lengths[0], pinned + woven + 2), longest - 2), lowest)
        else:
            shortest, longest = max(value[0], lowest), min(value[1], highest)
            if shortest > longest:
                asked = " to ".join(map(str, dict.fromkeys(value)))
                raise UserError(f"This model writes sentences of {lowest} to {highest} {unit.name}, not {asked}.")
        for end, text in ends.items():
            if end > longest:
                limit = "the length is" if value else "this model's sentences have"
                raise UserError(f"{text!r} needs position {end}, but {limit} at most {longest} {unit.name}.")
        for pin in pins:
            if (
                unit.counts_marks
                and pin.position
                and all(pin.position + len(o) + unpaired(o)[1] > longest + 1 for o in pin.options)
            ):
                raise UserError(f"{pin.text!r} opens a bracket, and there is no room to close it.")
        return cls(shortest, longest, unit)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, shortest=self.shortest, longest=self.longest)

    def fault(self, candidate: Candidate) -> str | None:
        return None if self.shortest <= self.unit.size(candidate.tokens) <= self.longest else "had the wrong length"
