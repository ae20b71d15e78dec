"""What a writer must plan for. Each constraint adds its part, so that a writer need know none of them."""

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
    text: str  # as the request has it
    options: tuple[Phrase, ...]  # in small letters; any one will do
    position: int | None  # of its first token, from 1
    size: int  # of its shortest option, as the request counts
    asked: tuple[Phrase, ...] = ()  # what a prompt may show: the options as typed, without their other forms
    capitals: dict[Phrase, Phrase] = field(default_factory=dict)  # of the options that were typed with some
    cued: tuple[Phrase, ...] = ()  # what a prompt shows in their place, to bring out a part of speech: "to book"
    part_of_speech: str | None = None

    @property
    def cells(self) -> range:
        """The positions that it is sure to fill."""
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
    """The length that they need, if only those with positions may overlap."""
    pins = list(pins)
    return len({cell for pin in pins for cell in pin.cells}) + sum(pin.size for pin in pins if not pin.position)


def fit_in(pins: Sequence[Pin], length: int) -> bool:
    """Whether those without a position can be packed into the gaps that the others leave."""
    taken = {cell for pin in pins for cell in pin.cells}
    if max(taken, default=0) > length:
        return False
    row = "".join(" " if cell in taken else "_" for cell in range(1, length + 1))
    ways = {tuple(sorted(map(len, row.split())))}  # each is the sizes of the gaps that are left
    for size in sorted((pin.size for pin in pins if not pin.position and pin.size), reverse=True):
        ways = {
            tuple(sorted((*gaps[:at], gap - size, *gaps[at + 1 :])))
            for gaps in ways
            for at, gap in enumerate(gaps)
            if gap >= size
        }
    return bool(ways)


def with_partners(pins: Sequence[Pin]) -> list[Pin]:
    """The pins, and one more for each quote or bracket that a pinned one needs."""
    tokens, partners = [token for pin in pins for token in pin.options[0]], []
    for opening, closing in PAIRS.items():
        surplus = tokens.count(opening) % 2 if opening == closing else tokens.count(opening) - tokens.count(closing)
        mark = closing if surplus > 0 else opening
        partners += [Pin(mark, ((mark,),), None, 1) for _ in range(abs(surplus))]
    return [*pins, *partners]
