"""Every constraint. Requests, flags, receipts and checks all follow these lists."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordpin.generation.constraints.allow import Allow
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Constraint, Constraints, ModelInfo
from wordpin.generation.constraints.count import Count
from wordpin.generation.constraints.effort import Effort
from wordpin.generation.constraints.form import Articles, BalancedMarks, ClosingMark, NoLoops, NoRepeats, WholeEnding
from wordpin.generation.constraints.gaps import Gaps
from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.constraints.labels import Labels
from wordpin.generation.constraints.length import Length
from wordpin.generation.constraints.min_sense import MinSense
from wordpin.generation.constraints.novelty import NoRareSpans, Novelty
from wordpin.generation.constraints.parts_of_speech import PartsOfSpeech
from wordpin.generation.constraints.real import Real
from wordpin.generation.constraints.room import Room
from wordpin.generation.constraints.safe import Safe
from wordpin.generation.constraints.spelling import Spelling
from wordpin.generation.constraints.starts_with import StartsWith
from wordpin.generation.constraints.words import Words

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


def parse(values: Mapping[str, Any], info: ModelInfo) -> Constraints:
    """What the request asks for. A real sentence must meet that, and no more."""
    typed = (text for kind in CONSTRAINTS if kind.key in values for text in kind.typed(values[kind.key]))
    constraints = Constraints(replace(info, tokeniser=info.tokeniser.keeping(typed)))
    for kind in CONSTRAINTS:
        constraints.add(kind.parse(values.get(kind.key), constraints))
    return constraints


def parse_for_writing(values: Mapping[str, Any], info: ModelInfo) -> Constraints:
    """With the promises. The result serves one answer, whose sentences it remembers."""
    constraints = parse(values, info)
    for kind in PROMISES:
        constraints.add(kind.parse(None, constraints))
    return constraints
