"""`DecodingPlan`: what a writer must know before it starts, such as the pins and the range of lengths.

Each constraint adds its part to the plan, so that writers do not depend on the individual constraints.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from wordpin.text.lexicon import Lexicon
from wordpin.text.marks import PAIRS, is_word
from wordpin.text.tokens import Phrase

EffortLevel = Literal["quick", "normal", "careful"]


@dataclass(frozen=True)
class Unit:
    """What positions and lengths count: every token, or only words, without the punctuation."""

    name: str = "tokens"

    @property
    def counts_marks(self) -> bool:
        return self.name == "tokens"

    def counted(self, tokens: Sequence[str]) -> Sequence[str]:
        return tokens if self.counts_marks else list(filter(is_word, tokens))

    def size(self, tokens: Sequence[str]) -> int:
        return len(self.counted(tokens))


@dataclass(frozen=True)
class Pin:
    """A word or phrase that must appear, with its alternatives and perhaps its position."""

    text: str  # as the request has it
    options: tuple[Phrase, ...]  # the alternatives, in lower case; any one will do
    position: int | None  # the position of its first token, from 1
    size: int  # the length of its shortest option, in the request's unit
    asked: tuple[Phrase, ...] = ()  # what a prompt may show: the options as typed, without their other forms
    capitals: dict[Phrase, Phrase] = field(default_factory=dict)  # the typed form of each option that has capitals
    cued: tuple[Phrase, ...] = ()  # replaces `asked` in a prompt, to suggest a part of speech: "to book"
    part_of_speech: str | None = None
    meaning: str = ""  # a gloss of the sense that is wanted

    @property
    def cells(self) -> range:
        """The positions that the pin fills whichever option is chosen. Empty if it has no position."""
        return range(self.position, self.position + self.size) if self.position else range(0)


@dataclass(frozen=True, kw_only=True)
class DecodingPlan:
    unit: Unit = field(default_factory=Unit)
    pins: tuple[Pin, ...] = ()
    in_order: bool = False  # the pins must come as they are listed
    shortest: int = 1
    longest: int = 1
    labels: dict[str, str] = field(default_factory=dict)  # the value that each attribute must have
    inflect: bool = False  # the pins may take any form
    banned: frozenset[Phrase] = frozenset()
    allowed: Lexicon | None = None  # the only words to write with, if there is a list
    allow_copies: bool = False
    effort: EffortLevel = "normal"

    @cached_property
    def pinned_tokens(self) -> frozenset[str]:
        return frozenset(token for pin in self.pins for option in pin.options for token in option)

    @cached_property
    def pinned_cells(self) -> frozenset[int]:
        return frozenset(cell for pin in self.pins for cell in pin.cells)


def room_for(pins: Iterable[Pin]) -> int:
    """Returns the length that the pins need, assuming that only those with positions may overlap."""
    pins = list(pins)
    return len({cell for pin in pins for cell in pin.cells}) + sum(pin.size for pin in pins if not pin.position)


def fit_in(pins: Sequence[Pin], length: int) -> bool:
    """Returns whether the pins without a position can be packed into the gaps that the others leave."""
    taken = {cell for pin in pins for cell in pin.cells}
    if max(taken, default=0) > length:
        return False
    row = "".join(" " if cell in taken else "_" for cell in range(1, length + 1))
    ways = {tuple(sorted(map(len, row.split())))}  # each packing is the sizes of the gaps that are left
    for size in sorted((pin.size for pin in pins if not pin.position and pin.size), reverse=True):
        ways = {
            tuple(sorted((*gaps[:at], gap - size, *gaps[at + 1 :])))
            for gaps in ways
            for at, gap in enumerate(gaps)
            if gap >= size
        }
    return bool(ways)


def with_partners(pins: Sequence[Pin]) -> list[Pin]:
    """Returns the pins, and an extra pin for each quote or bracket that is needed to balance a pinned one."""
    tokens, partners = [token for pin in pins for token in pin.options[0]], []
    for opening, closing in PAIRS.items():
        surplus = tokens.count(opening) % 2 if opening == closing else tokens.count(opening) - tokens.count(closing)
        mark = closing if surplus > 0 else opening
        partners += [Pin(mark, ((mark,),), None, 1) for _ in range(abs(surplus))]
    return [*pins, *partners]
