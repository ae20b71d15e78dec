"""Every constraint. Requests, flags, receipts and checks all follow this list."""

from collections.abc import Mapping
from typing import Any

from wordpin.constraints.allow import Allow
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Constraint, Constraints, Scope
from wordpin.constraints.count import Count
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.constraints.novelty import Novelty
from wordpin.constraints.real import Real
from wordpin.constraints.safe import Safe
from wordpin.constraints.words import Words

# Each is parsed with those before it at hand.
CONSTRAINTS: list[type[Constraint]] = [Count, Inflect, Labels, Ban, Words, Length, Allow, Safe, Novelty, Real]


def parse(values: Mapping[str, Any], scope: Scope) -> Constraints:
    constraints = Constraints(scope)
    for kind in CONSTRAINTS:
        constraints.add(kind.parse(values.get(kind.key), constraints))
    return constraints
