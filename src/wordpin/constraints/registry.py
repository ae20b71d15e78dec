"""Every constraint. Requests, flags, receipts and checks all follow these lists."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordpin.constraints.allow import Allow
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Constraint, Constraints, Scope
from wordpin.constraints.count import Count
from wordpin.constraints.effort import Effort
from wordpin.constraints.form import Articles, BalancedMarks, ClosingMark, NoLoops, NoRepeats, WholeEnding
from wordpin.constraints.gaps import Gaps
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.constraints.min_sense import MinSense
from wordpin.constraints.novelty import NoRareSpans, Novelty
from wordpin.constraints.parts_of_speech import PartsOfSpeech
from wordpin.constraints.real import Real
from wordpin.constraints.room import Room
from wordpin.constraints.safe import Safe
from wordpin.constraints.spelling import Spelling
from wordpin.constraints.starts_with import StartsWith
from wordpin.constraints.words import Words

# What a request can ask for. Each is parsed with those before it at hand.
CONSTRAINTS: list[type[Constraint]] = [
    Count,
    Inflect,
    Labels,
    Ban,
    Words,
    PartsOfSpeech,
    Gaps,
    StartsWith,
    Length,
    Allow,
    Safe,
    Novelty,
    Real,
    MinSense,
    Effort,
]
# What every written sentence is promised.
PROMISES: list[type[Constraint]] = [
    Room,
    BalancedMarks,
    Articles,
    ClosingMark,
    WholeEnding,
    Spelling,
    NoLoops,
    NoRepeats,
    NoRareSpans,
]


def parse(values: Mapping[str, Any], scope: Scope) -> Constraints:
    """What the request asks for. A real sentence must meet that, and no more."""
    typed = (text for kind in CONSTRAINTS if kind.key in values for text in kind.typed(values[kind.key]))
    constraints = Constraints(replace(scope, tokeniser=scope.tokeniser.keeping(typed)))
    for kind in CONSTRAINTS:
        constraints.add(kind.parse(values.get(kind.key), constraints))
    return constraints


def parse_for_writing(values: Mapping[str, Any], scope: Scope) -> Constraints:
    """With the promises. The result serves one answer, whose sentences it remembers."""
    constraints = parse(values, scope)
    for kind in PROMISES:
        constraints.add(kind.parse(None, constraints))
    return constraints
