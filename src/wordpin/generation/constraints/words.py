"""Pinned words: each must appear, at its position if it has one. A pin may be a phrase, or have alternatives."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from wordpin.errors import UserError
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Pin, Unit
from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.constraints.values import MAX_CHARACTERS, MAX_POSITION, Position, Text, as_list, refuse_reserved
from wordpin.text.marks import partners, unpaired
from wordpin.text.repairs import ADDRESS
from wordpin.text.tokens import lowered, phrases

MAX_WORDS, MAX_ALTERNATIVES = 10, 20
POSITIONED = re.compile(r"(.*\S)\s*@\s*(\S*)\s*", re.DOTALL)
POSITION = TypeAdapter[int | None](Position | None)

PinEntry = tuple[str, int | None]  # "run|runs|ran", and its position if it has one


def _entry(item: Any) -> Any:
    """Parses "music@3" or ("music", 3) into a text and a position."""
    text, position = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        return text, None  # for pydantic to refuse
    if position is None and (match := POSITIONED.fullmatch(text)) and not _ends_in_address(text):
        text, position = match[1], int(match[2]) if match[2].isdecimal() else match[2]
    if text.count("|") >= MAX_ALTERNATIVES:
        raise UserError(f"A word may have at most {MAX_ALTERNATIVES} alternatives.")
    try:
        return text, POSITION.validate_python(position)
    except ValidationError:
        wanted = f"a whole number from 1 to {MAX_POSITION:,}"
        raise UserError(f"The position of {text!r} must be {wanted}, not {position!r:.40}.") from None


def _ends_in_address(text: str) -> bool:
    """Returns whether the last @ is part of a mail address. "music@3.5" is a malformed position, not an address."""
    last = text.rindex("@")
    return any(found.start() < last < found.end() and found[0][-1].isalpha() for found in ADDRESS.finditer(text))


@dataclass(frozen=True)
class Words(Constraint):
    key = "words"
    value_type = Annotated[
        tuple[Annotated[tuple[Text, int | None], BeforeValidator(_entry)], ...],
        Field(max_length=MAX_WORDS),
        BeforeValidator(lambda value: as_list(value.items() if isinstance(value, Mapping) else value)),
    ]
    json_type = str | list[str | tuple[str, int | None]] | dict[str, int | None]
    expects = f"a word or a list of up to {MAX_WORDS} words, each of at most {MAX_CHARACTERS} characters"

    pins: tuple[Pin, ...]
    unit: Unit

    @staticmethod
    def merged(from_flags: tuple[PinEntry, ...], from_line: tuple[PinEntry, ...]) -> tuple[PinEntry, ...]:
        return from_flags + from_line

    @staticmethod
    def typed(value: tuple[PinEntry, ...]) -> Iterable[str]:
        return (option for text, _ in value for option in text.split("|"))

    @classmethod
    def parse(cls, value: tuple[PinEntry, ...] | None, earlier: Constraints) -> Self:
        pins = [_pin(text, position, earlier) for text, position in value or ()]
        # A repeated pin with a position counts once, whereas "very" twice without one means two occurrences.
        placed = {(pin.options, pin.position): pin for pin in pins if pin.position}
        refuse_clashes(placed.values(), earlier.plan.unit)
        return cls((*placed.values(), *(pin for pin in pins if not pin.position)), earlier.plan.unit)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, pins=(*plan.pins, *self.pins))

    def fault(self, candidate: Candidate) -> str | None:
        return None if len(self._matched(candidate)) == len(self.pins) else "lacked a pinned word in its place"

    def by_pin(self, by_word: Mapping[str, str], one: str, several: str) -> dict[str, str]:
        """Keys a request's values by their pins' texts. `one` and `several` name such values, for the errors."""
        found: dict[str, str] = {}
        for word, value in by_word.items():
            named = [pin.text for pin in self.pins if word.lower() in names_of(pin.text)]
            if not named:
                raise UserError(f"{word!r} is given {one}, but it is not pinned.")
            if any(found.setdefault(text, value) != value for text in named):
                raise UserError(f"{named[0]!r} is given two {several}.")
        return found

    def places(self, candidate: Candidate) -> list[dict[str, Any]]:
        """Returns where each pin stands: its position in the request's unit, and its character offsets."""
        firsts = sorted(start for start, _ in self._matched(candidate))
        return [
            {"word": pin.text, "position": self.unit.size(candidate.cased[:first]) + 1, "start": start, "end": end}
            for first, (pin, (start, end)) in zip(firsts, self.spans(candidate), strict=True)
        ]

    def spans(self, candidate: Candidate) -> list[tuple[Pin, tuple[int, int]]]:
        """Returns the pins that the text has, from left to right, each with its character offsets."""
        spans, at = [], 0
        for token in candidate.cased:
            found = re.compile("--|—" if token == "--" else re.escape(token)).search(candidate.text, at)
            spans.append(found.span() if found else (at, at))
            at = spans[-1][1]
        return [
            (self.pins[pin], (spans[start][0], spans[start + size - 1][1]))
            for (start, size), pin in sorted(self._matched(candidate).items())
        ]

    def _matched(self, candidate: Candidate) -> dict[tuple[int, int], int]:
        return _owners([list(_occurrences(pin, candidate, self.unit)) for pin in self.pins])


def names_of(pin: str) -> list[str]:
    """Returns the names by which another key may refer to a pin: its whole text, and each of its alternatives."""
    return [pin.lower(), *pin.lower().split("|")]


def _pin(text: str, position: int | None, earlier: Constraints) -> Pin:
    """Builds a pin from its text, with its inflected forms and without the banned ones."""
    unit, is_banned = earlier.plan.unit, earlier[Ban].is_broken_by
    typed = {tuple(earlier.info.tokeniser.cased(option)) for option in refuse_reserved(text).split("|")}
    refuse_reserved(" ".join(token for option in typed for token in option))  # a placeholder is read as one
    if () in typed:
        raise UserError(f"A word is empty: {text!r}.")
    forms = sorted(
        form for option in typed for form in earlier[Inflect].own_forms(option) if not is_banned(lowered(form))
    )
    if not (options := sorted(set(map(lowered, forms)))):
        raise UserError(f"{text!r} is both pinned and banned.")
    if position and unit.counts_marks and all(unpaired(option)[0] > position - 1 for option in options):
        raise UserError(f"{text!r} closes a bracket, and at position {position} there is no room to open it.")
    if position and not all(map(unit.size, options)):
        raise UserError(f"{text!r} is punctuation, which has no position when only words are counted.")
    if all(any(is_banned([mark]) for mark in partners(option)) for option in options):
        raise UserError(f"{text!r} needs a quote or bracket that is banned.")
    asked = sorted(typed.intersection(forms)) or forms
    # An option keeps its capitals, unless it was also typed without them.
    capitals = {lowered(form): form for form in forms if lowered(form) not in forms}
    return Pin(text, tuple(options), position, min(map(unit.size, options)), tuple(asked), capitals)


def refuse_clashes(pins: Iterable[Pin], unit: Unit) -> None:
    """Raises UserError if two pins need different words at the same position."""
    for first, second in itertools.combinations((pin for pin in pins if pin.position), 2):
        shared = []
        for one, other in itertools.product(map(unit.counted, first.options), map(unit.counted, second.options)):
            cells = dict(enumerate(one, first.position or 0))
            shared.append([at for at, word in enumerate(other, second.position or 0) if cells.get(at, word) != word])
        if all(shared):
            raise UserError(f"{first.text!r} and {second.text!r} both need position {shared[0][0]}.")


def _occurrences(pin: Pin, candidate: Candidate, unit: Unit) -> Iterator[tuple[int, int]]:
    """Yields the token index and the length of each occurrence that satisfies the pin."""
    # In "vitamin C." the sentence's full stop is read as an abbreviation's.
    undotted = (*candidate.cased[:-1], *(token.removesuffix(".") for token in candidate.cased[-1:]))
    for option, cased in itertools.product(pin.options, (candidate.cased, undotted)):
        for start, phrase in enumerate(phrases(cased, len(option))):
            if lowered(phrase) == option and pin.position in (None, unit.size(cased[:start]) + 1):
                typed = zip(pin.capitals.get(option, option), option, phrase, strict=True)
                if all(wanted in (lower, written) for wanted, lower, written in typed):
                    yield start, len(option)


def _owners(found: list[list[tuple[int, int]]]) -> dict[tuple[int, int], int]:
    """Returns each occurrence's pin, by bipartite matching. Phrases may overlap, but never share an occurrence."""
    owners: dict[tuple[int, int], int] = {}

    def assign(pin: int, tried: set[tuple[int, int]]) -> bool:
        for place in found[pin]:
            if place not in tried:
                tried.add(place)
                if place not in owners or assign(owners[place], tried):
                    owners[place] = pin
                    return True
        return False

    for pin in range(len(found)):
        assign(pin, set())
    return owners
