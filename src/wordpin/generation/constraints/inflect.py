"""Lets a pinned or allowed word take any of its forms, so that "run" matches "runs" and "ran". English only."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

from pydantic import StrictBool

from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.text.forms import forms_of, own_forms_of
from wordpin.text.tokens import Phrase


@dataclass(frozen=True)
class Inflect(Constraint):
    key, value_type, expects = "inflect", StrictBool, "true or false"

    is_on: bool

    @classmethod
    def parse(cls, value: bool | None, earlier: Constraints) -> Self:
        return cls(bool(value))

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, inflect=self.is_on)

    def forms(self, phrase: Phrase) -> set[Phrase]:
        """Returns the forms of every lemma that the phrase may belong to. An allowed "left" may mean "leave"."""
        return self._varied(phrase, forms_of)

    def own_forms(self, phrase: Phrase) -> set[Phrase]:
        """Returns only the forms of the word itself, as a pin needs: "rose" does not become "rising"."""
        return self._varied(phrase, own_forms_of)

    def _varied(self, phrase: Phrase, forms: Callable[[str], Collection[str]]) -> set[Phrase]:
        """Inflects the first or the last word, as in "looked up" and "ice creams". Capitalised names stay."""
        found = {phrase}
        if self.is_on and phrase[0].islower():
            found |= {(form, *phrase[1:]) for form in forms(phrase[0])}
        if self.is_on and phrase[-1].islower():
            found |= {(*phrase[:-1], form) for form in forms(phrase[-1])}
        return found
