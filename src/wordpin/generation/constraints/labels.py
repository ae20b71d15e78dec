"""Requires labels, such as a sentiment. The model's own discriminator must find each one in the sentence."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import BeforeValidator

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.generation.constraints.values import Text
from wordpin.text.spelling import fold

MOST_LISTED = 12  # values, in a message


@dataclass(frozen=True)
class Labels(Constraint):
    key, expects = "labels", "a mapping from each attribute to a value"
    value_type = dict[Text, Annotated[Text, BeforeValidator(lambda v: str(v) if isinstance(v, int) else v)]]
    json_type = dict[str, str | int]

    values: dict[str, str]
    thresholds: Mapping[str, float]

    @staticmethod
    def merged(from_flags: dict[str, str], from_line: dict[str, str]) -> dict[str, str]:
        return from_flags | from_line

    @classmethod
    def parse(cls, value: dict[str, str] | None, earlier: Constraints) -> Self:
        attributes = earlier.info.attributes
        names = {fold(name): name for name in attributes}
        labels: dict[str, str] = {}
        for given, wanted in (value or {}).items():
            if fold(given) not in names:
                has = f"It has: {', '.join(attributes)}." if attributes else "Its corpus has no labels."
                raise UserError(f"This model has no attribute {given!r}. {has}")
            name = names[fold(given)]
            spelt = _value_of(name, attributes[name], wanted)
            if labels.setdefault(name, spelt) != spelt:
                raise UserError(f"{name} is given two values.")
        return cls(dict(sorted(labels.items())), earlier.info.thresholds)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, labels=self.values)

    def fault(self, candidate: Candidate) -> str | None:
        return missed_label(candidate.labels, candidate.best_others, self.thresholds)


def _value_of(attribute: str, values: list[str], wanted: str) -> str:
    """Returns a value as the corpus spells it, whatever its case in the request."""
    known = {fold(value): value for value in values}
    if fold(wanted) in known:
        return known[fold(wanted)]
    listed = f"Its values: {', '.join(values)}"
    if len(values) > MOST_LISTED:
        nearest = map(known.__getitem__, difflib.get_close_matches(fold(wanted), known, 5, 0))
        listed = f"The nearest of its {len(values):,} values: {', '.join(nearest)}"
    raise UserError(f"{wanted!r} is not a value of {attribute}. {listed}.")


def missed_label(
    wanted: Mapping[str, float], best_others: Mapping[str, float], thresholds: Mapping[str, float]
) -> str | None:
    """Returns the fault, unless each wanted value is above its threshold and likelier than every other value."""
    for attribute, probability in wanted.items():
        if not probability > (threshold := thresholds[attribute]):
            return f"had the wanted {attribute} with a probability of {threshold} or less"
        if not probability > best_others.get(attribute, 0):
            return f"had a likelier value of {attribute} than the wanted one"
    return None
