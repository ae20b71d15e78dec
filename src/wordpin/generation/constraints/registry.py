"""Lists every constraint and option, and parses a request's values into `Constraints`.

Request validation, the HTTP schema and receipts all follow `REQUEST_KEYS`. The flags are in `cli.request_flags`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordpin.generation.constraints.allow import Allow
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Constraint, Constraints, ModelInfo
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Unit
from wordpin.generation.constraints.form import Articles, BalancedMarks, ClosingMark, NoLoops, NoRepeats, WholeEnding
from wordpin.generation.constraints.gaps import Gaps
from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.constraints.labels import Labels
from wordpin.generation.constraints.length import Length
from wordpin.generation.constraints.meanings import Meanings
from wordpin.generation.constraints.min_sense import MinSense
from wordpin.generation.constraints.novelty import NoRareSpans, Novelty
from wordpin.generation.constraints.options import COUNT, EFFORT, REAL, SEED, N, Option
from wordpin.generation.constraints.parts_of_speech import PartsOfSpeech
from wordpin.generation.constraints.room import Room
from wordpin.generation.constraints.safe import Safe
from wordpin.generation.constraints.spelling import Spelling
from wordpin.generation.constraints.starts_with import StartsWith
from wordpin.generation.constraints.words import Words

# Every key of a request, in the order in which a receipt lists them. A constraint can look up those before it.
REQUEST_KEYS: list[type[Constraint] | Option] = [
    COUNT,
    Inflect,
    Labels,
    Ban,
    Words,
    PartsOfSpeech,
    Meanings,
    Gaps,
    StartsWith,
    Length,
    Allow,
    Safe,
    Novelty,
    REAL,
    MinSense,
    EFFORT,
    N,
    SEED,
]
# The constraints that have no key, because they apply to every written sentence.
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


def keyed_constraints() -> list[type[Constraint]]:
    """Returns the constraints that a request can set."""
    return [kind for kind in REQUEST_KEYS if not isinstance(kind, Option)]


def parse(values: Mapping[str, Any], info: ModelInfo) -> Constraints:
    """Returns the constraints that the request asks for. A real sentence from the corpus must meet only these."""
    typed = (text for kind in keyed_constraints() if kind.key in values for text in kind.typed(values[kind.key]))
    plan = DecodingPlan(unit=Unit(values.get(COUNT.key) or "tokens"), effort=values.get(EFFORT.key) or "normal")
    constraints = Constraints(replace(info, tokeniser=info.tokeniser.keeping(typed)), plan)
    for kind in keyed_constraints():
        constraints.add(kind.parse(values.get(kind.key), constraints))
    return constraints


def parse_for_writing(values: Mapping[str, Any], info: ModelInfo) -> Constraints:
    """Returns the request's constraints and the `PROMISES`.

    The result remembers sentences, so use it for one answer.
    """
    constraints = parse(values, info)
    for kind in PROMISES:
        constraints.add(kind.parse(None, constraints))
    return constraints
