"""Refuses a request whose pins cannot fit in one sentence, before any draft is written."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from wordpin.errors import UserError
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, fit_in
from wordpin.text.tokens import Phrase

MOST_WAYS = 1000  # combinations of alternatives that are tried, before the request is left to the search


@dataclass(frozen=True)
class Room(Constraint):
    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        plan = earlier.plan
        if not _may_overlap(plan) and not fit_in(plan.pins, plan.longest):
            raise no_room_error(plan.longest, plan.unit.name)
        # When only words are counted, a comma can separate two pins with adjacent positions.
        if plan.unit.counts_marks and _must_break(plan, earlier[Ban]):
            raise no_room_error(plan.longest, plan.unit.name, with_bans=True)
        return cls()


def no_room_error(longest: int, unit: str, with_bans: bool = False) -> UserError:
    """Returns the error for pins that do not fit. `with_bans` says that a banned phrase may be the cause."""
    cause = " without forming a banned phrase" if with_bans else ""
    return UserError(f"The words do not fit together in a sentence of at most {longest} {unit}{cause}.")


def _may_overlap(plan: DecodingPlan) -> bool:
    """Returns whether two different pins share a token, as "the plot" and "plot was" do."""
    phrases = {pin.options for pin in plan.pins}
    holders = Counter(token for options in phrases for token in {token for option in options for token in option})
    return max(holders.values(), default=0) > 1


def _must_break(plan: DecodingPlan, ban: Ban) -> bool:
    """Returns whether the pins with positions spell a banned phrase, whichever alternatives are chosen."""
    rows: set[Phrase] = {()}  # the start of a sentence, with an empty token where no pin stands
    for pin in sorted((pin for pin in plan.pins if pin.position), key=lambda pin: pin.cells[0]):
        start = pin.cells[0] - 1
        longer = (
            (*row[:start], *[""] * (start - len(row)), *option, *row[start + len(option) :])
            for row in rows
            for option in pin.options
        )
        rows = {row for row in longer if not ban.is_broken_by(row)}
        if len(rows) > MOST_WAYS:
            return False
    return not rows
