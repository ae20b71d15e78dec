"""Fixes the words that a sentence opens with. A writer sees them as a pin at position 1."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from wordpin.errors import UserError
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Pin
from wordpin.generation.constraints.values import MAX_CHARACTERS, Text, refuse_reserved
from wordpin.generation.constraints.words import refuse_clashes
from wordpin.text.marks import unpaired
from wordpin.text.tokens import Phrase, lowered, phrases


@dataclass(frozen=True)
class StartsWith(Constraint):
    key, value_type, expects = "starts_with", Text, f"a text of at most {MAX_CHARACTERS} characters"

    text: str
    tokens: Phrase  # as typed; none if the request leaves it out

    @staticmethod
    def typed(value: str) -> Iterable[str]:
        return [value]

    @classmethod
    def parse(cls, value: str | None, earlier: Constraints) -> Self:
        tokens = tuple(earlier.info.tokeniser.cased(refuse_reserved(value or "")))
        refuse_reserved(" ".join(tokens))  # a placeholder is read as one
        if tokens and not earlier.plan.unit.size(tokens):
            raise UserError(f"{value!r} is punctuation, which has no position when only words are counted.")
        if earlier[Ban].is_broken_by(lowered(tokens)):
            raise UserError(f"A sentence cannot start with {value!r}, which is banned.")
        if unpaired(tokens)[0]:
            raise UserError(f"{value!r} closes a bracket, and at the start there is no room to open it.")
        parsed = cls(value or "", tokens)
        refuse_clashes(parsed.planned(earlier.plan).pins, earlier.plan.unit)
        return parsed

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        """Adds the opening as a pin, and drops the pins that the opening already contains."""
        if not self.tokens:
            return plan
        # Two pins never share one occurrence.
        taken, others = {option for pin in plan.pins if pin.position for option in pin.options}, []
        for pin in plan.pins:
            held = [option for option in pin.options if self._holds(pin.capitals.get(option, option))]
            if held and taken.isdisjoint(held):
                taken.add(held[0])
            else:
                others.append(pin)
        lower = lowered(self.tokens)
        capitals = {lower: self.tokens} if lower != self.tokens else {}
        return replace(plan, pins=(Pin(self.text, (lower,), 1, plan.unit.size(lower), (), capitals), *others))

    def fault(self, candidate: Candidate) -> str | None:
        return None if _is_spelt(self.tokens, candidate.cased[: len(self.tokens)]) else "started with other words"

    def _holds(self, option: Phrase) -> bool:
        return any(_is_spelt(option, phrase) for phrase in phrases(self.tokens, len(option)))


def _is_spelt(typed: Phrase, written: Phrase) -> bool:
    """Returns whether the tokens match. A lower-case word matches in any case, and typed capitals must be kept."""
    return len(typed) == len(written) and all(a in (b, b.lower()) for a, b in zip(typed, written, strict=True))
