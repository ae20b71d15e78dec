"""An automaton over whole words, which says what may come next in a draft that is written from left to right.

It keeps room for the pins and the closing mark, and asks every constraint about each token. It knows nothing of any
model: `writers.pretrained.moves` translates its answers into subword tokens.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from wordpin.generation.constraints.base import Constraints
from wordpin.generation.constraints.decoding_plan import Pin, room_for, with_partners
from wordpin.text import marks
from wordpin.text.tokens import Phrase, lowered

# Left out: ";" and ":", which tend to join unrelated clauses, and "$" and "%", which need a number.
COMMAS = tuple(mark for mark in marks.INNER_MARKS if mark not in "$%;:")


class PartialDraft(NamedTuple):
    """The automaton's state: the beginning of a sentence."""

    pending: tuple[int, ...]  # the pins that are not yet written
    tokens: Phrase = ()
    size: int = 0  # its length, in the request's unit
    first_pin: tuple[int, str] | None = None  # the index and the first token of the first pin that was written


class Wording(NamedTuple):
    """One way to write a pin."""

    pin: int
    tokens: Phrase
    sentence_initial: bool  # it has a capital that only the first word may take


@dataclass(slots=True)
class NextMoves:
    """Everything that may follow a partial draft."""

    may_add_word: bool  # whether the writer may add a word of its own choice
    wordings: list[Wording]
    punctuation: list[str]
    may_stop: bool  # whether the sentence may end here, without a further closing mark
    urgency: float  # from 0 to 1, where 1 means that there is only just room for the pins without a position


class WordAutomaton:
    def __init__(self, constraints: Constraints, short_word: int) -> None:
        """If there are several pins, one of up to `short_word` letters ("the") may also appear before its turn."""
        self.plan, self._short_word = constraints.plan, short_word
        self._permits = constraints.mask or bool
        self._followers, self._starters = constraints.steering("may_follow"), constraints.steering("permits_start")
        self.pins = with_partners(self.plan.pins)
        self.wordings = [list(self._wordings(at, constraints)) for at in range(len(self.pins))]
        self.end_marks = list(filter(self._permits, constraints.info.end_marks))
        self.commas = list(filter(self._permits, COMMAS))
        self.end_size = self.plan.unit.size(self.end_marks[:1])
        self._closing = next((at for at, pin in enumerate(self.pins) if _can_close(pin)), None)
        # The last position is reserved for a closing mark, unless the pins need it or end in such a mark.
        self._is_full = max([room_for(self.pins), *self.plan.pinned_cells]) >= self.plan.longest
        self._limit = self.plan.longest
        if not self._is_full and self._closing is None:
            self._limit -= self.end_size

    def start(self) -> PartialDraft:
        """Returns the empty draft. Its pending pins start with those that have positions, in order of position."""
        order = sorted(range(len(self.pins)), key=lambda at: (not self.pins[at].position, *_place(self.pins[at])))
        return PartialDraft(tuple(order))

    def gap(self, draft: PartialDraft) -> int | None:
        """Returns the number of tokens before the next pin that has a position, or None if there is no such pin."""
        position = self.pins[draft.pending[0]].position if draft.pending else None
        return position - draft.size - 1 if position else None

    def options(self, draft: PartialDraft) -> NextMoves:
        """Returns what may follow the draft."""
        pending, gap = [self.pins[at] for at in draft.pending], self.gap(draft)
        gap = self._limit if gap is None else gap
        spare = self._limit - draft.size - room_for(pending)
        is_free = gap > 0 and spare > 0 and self._closing in (None, *draft.pending)
        unplaced = sum(not pin.position for pin in pending)
        urgency = unplaced / (unplaced + max(spare, 0)) if unplaced else 0
        options = NextMoves(is_free, list(self._next_wordings(draft, gap)), [], False, urgency)
        if not draft.tokens:
            return options
        last, is_costless = draft.tokens[-1], not self.plan.unit.counts_marks and draft.size < self._limit
        if marks.is_word(last) and (is_free or is_costless):
            options.punctuation += self.commas
        if not pending and last not in marks.INNER_MARKS:
            has_no_room = self._is_full and draft.size + self.end_size > self._limit
            if last in marks.END_MARKS or not self.end_marks or has_no_room:
                options.may_stop = draft.size >= self.plan.shortest
            elif draft.size + self.end_size >= self.plan.shortest:
                options.punctuation += self.end_marks
        options.punctuation = [mark for mark in options.punctuation if self._may_follow(draft.tokens, (mark,))]
        return options

    def permits_start(self, letters: str) -> bool:
        """Returns whether a permitted word may start with these letters."""
        lower = letters.lower()
        return all(permits(lower) for permits in self._starters)

    def with_word(self, draft: PartialDraft, tokens: Phrase) -> PartialDraft | None:
        """Appends a word that the writer chose, usually one token. Returns None if it is not permitted here."""
        lower = lowered(tokens)
        may_repeat = len(self.pins) > 1 and sum(map(len, tokens)) <= self._short_word
        if not may_repeat and any(lower in self.pins[at].options for at in draft.pending):
            return None
        if not all(map(self._permits, lower)) or not self._may_follow(draft.tokens, tokens):
            return None
        return self.extended(draft, tokens)

    def with_pin(self, draft: PartialDraft, wording: Wording) -> PartialDraft:
        """Appends a pin, and removes it from the pending ones."""
        longer = self.extended(draft, wording.tokens)
        pending = tuple(at for at in draft.pending if at != wording.pin and not self._is_in_place(at, longer))
        first_pin = draft.first_pin or (len(draft.tokens), wording.tokens[0].lower())
        return longer._replace(pending=pending, first_pin=first_pin)

    def extended(self, draft: PartialDraft, tokens: Phrase) -> PartialDraft:
        size = draft.size + self.plan.unit.size(tokens)
        return PartialDraft(draft.pending, (*draft.tokens, *tokens), size, draft.first_pin)

    def _may_follow(self, before: Phrase, tokens: Phrase) -> bool:
        for token in tokens:
            for may_follow in self._followers:
                if not may_follow(before, token):
                    return False
            before = (*before, token)
        return True

    def _is_in_place(self, index: int, draft: PartialDraft) -> bool:
        """Returns whether the draft has the pin at its position, as "special effects@2" has "effects@3"."""
        pin = self.pins[index]
        if not pin.position:
            return False
        there = lowered(self.plan.unit.counted(draft.tokens)[pin.position - 1 :])
        return any(there[: len(option)] == option for option in pin.options)

    def _next_wordings(self, draft: PartialDraft, gap: int) -> Iterator[Wording]:
        for at in draft.pending:
            pin = self.pins[at]
            if pin.position not in (None, draft.size + 1):
                continue
            if at == self._closing and (len(draft.pending) > 1 or draft.size + pin.size < self.plan.shortest):
                continue
            for wording in self.wordings[at]:
                fits = pin.position or self.plan.unit.size(wording.tokens) <= gap
                is_cased = not (wording.sentence_initial and draft.tokens)
                if fits and is_cased and self._may_follow(draft.tokens, wording.tokens):
                    yield wording

    def _wordings(self, at: int, constraints: Constraints) -> Iterator[Wording]:
        """Yields each option of a pin as it is written inside a sentence, and again with an initial capital."""
        pin = self.pins[at]
        for option in pin.options:
            inside = pin.capitals.get(option) or tuple(map(constraints.info.vocabulary.usual_case, option))
            yield Wording(at, inside, sentence_initial=False)
            initial = (inside[0][0].title() + inside[0][1:], *inside[1:])
            if inside[0].islower() and initial != inside:
                yield Wording(at, initial, sentence_initial=True)


def _place(pin: Pin) -> tuple[int, tuple[Phrase, ...]]:
    return pin.position or 0, pin.options


def _can_close(pin: Pin) -> bool:
    return not pin.position and all(option[-1] in marks.END_MARKS for option in pin.options)
