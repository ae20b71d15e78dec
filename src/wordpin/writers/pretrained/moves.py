"""What may come next in an unfinished draft, in whole words. It knows the constraints, and nothing of the network."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from wordpin.constraints.allow import Allow
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Constraints
from wordpin.constraints.count import Count
from wordpin.constraints.length import Length
from wordpin.constraints.words import Pin, Words
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.text import marks
from wordpin.text.forms import is_wrong_article
from wordpin.text.tokens import Phrase
from wordpin.writers.pretrained.pieces import Pieces
from wordpin.writers.rules import PretrainedRules

Trie = dict[tuple[int, ...], set[int]]


class Move(NamedTuple):
    kind: Literal["begin", "extend", "mark", "pin", "forced", "stop"]
    piece: int
    pin: int = -1
    tokens: Phrase = ()  # of a pin
    rest: tuple[int, ...] = ()  # of its pieces


@dataclass(frozen=True, slots=True)
class Partial:
    pending: tuple[int, ...]  # the pins that are not yet written
    tokens: Phrase = ()
    word: str = ""  # begun, and not known to be whole
    word_pieces: tuple[int, ...] = ()
    queue: tuple[int, ...] = ()  # the rest of a pin's pieces
    first_pin: tuple[int, str] | None = None
    ends_in_pin: bool = False
    is_done: bool = False

    @property
    def remaining(self) -> tuple[int, int]:
        """Less for a draft that is further on with its pins."""
        return len(self.pending) - self.is_done, len(self.queue)


class Openings(NamedTuple):
    may_begin: bool  # any permitted word
    may_extend: bool  # with any ending
    moves: list[Move]  # and these
    urgency: float = 0  # of the pins without a position: 1 when there is only just room for them


class Grammar:
    def __init__(
        self,
        constraints: Constraints,
        pieces: Pieces,
        vocabulary: Vocabulary,
        ends_in_marks: bool,
        is_english: bool,
        rules: PretrainedRules,
    ) -> None:
        self._rules = rules
        self._pieces, self._tokeniser, self._is_english = pieces, constraints.scope.tokeniser, is_english
        self._count, self._ban, self._length = constraints[Count], constraints[Ban], constraints[Length]
        self.permits = constraints.mask or (lambda token: True)
        self.pins = [*constraints[Words].pins, *_partners(constraints[Words])]
        self._spellings = [list(_spellings(pin, pieces, vocabulary)) for pin in self.pins]
        listed = constraints[Allow].words
        self._trie = None if listed is None else _trie(listed, pieces, vocabulary)
        firsts = pieces.beginnings if self._trie is None else sorted(self._trie[()].intersection(pieces.beginnings))
        is_masked = constraints.mask and self._trie is None
        self.beginnings = [i for i in firsts if self.permits(pieces.texts[i][1:].lower())] if is_masked else firsts
        usable = {mark: piece for mark, piece in pieces.marks.items() if self.permits(mark)}
        self._end_marks = [Move("mark", usable[mark]) for mark in marks.END_MARKS if mark in usable and ends_in_marks]
        self._inner_marks = [Move("mark", usable[mark]) for mark in marks.INNER_MARKS if mark in usable]
        self.end_size = int(bool(self._end_marks) and self._count.counts_marks)
        self.least_size = _room_for(self.pins)
        ends = (pin.position + pin.size - 1 for pin in self.pins if pin.position)
        # No place is kept for a closing mark if the pins need it, or bring one.
        self._is_full = max([self.least_size, *ends]) >= self._length.longest
        self._closing = next((at for at, pin in enumerate(self.pins) if _can_close(pin)), None)

    def tokens_of(self, draft: Partial) -> Phrase:
        if not draft.word:
            return draft.tokens
        return (*draft.tokens, *([draft.word] if draft.word.isalpha() else self._tokeniser.cased(draft.word)))

    def size(self, draft: Partial) -> int:
        return self._count.size(self.tokens_of(draft))

    def openings(self, draft: Partial) -> Openings:
        if draft.queue:
            return Openings(False, False, [Move("forced", draft.queue[0])])
        may_extend = 0 < len(draft.word) < self._rules.longest_word and self._trie is None
        endings = sorted(self._trie.get(draft.word_pieces, ())) if draft.word and self._trie else []
        moves, tokens = [Move("extend", piece) for piece in endings], self.tokens_of(draft)
        if draft.word and not self._is_whole(draft, tokens):
            return Openings(False, may_extend, moves)
        size, pending = self._count.size(tokens), [self.pins[index] for index in draft.pending]
        needed = _room_for(pending)
        limit = self._length.longest - self.end_size * (not self._is_full and self._closing is None)
        gap = min((pin.position - size - 1 for pin in pending if pin.position), default=limit)
        spare, last = limit - size - needed, tokens[-1] if tokens else "."
        moves += self._pin_moves(draft, tokens, size, gap)
        is_free = gap > 0 and spare > 0 and self._closing in (None, *draft.pending)
        if marks.is_word(last) and (is_free or (not self._count.counts_marks and size < limit)):
            moves += self._inner_marks
        if not pending and tokens and last not in marks.INNER_MARKS:
            has_end = last in marks.END_MARKS or not self._end_marks or (self._is_full and size + self.end_size > limit)
            if size + self.end_size * (not has_end) >= self._length.shortest:
                moves += [Move("stop", self._pieces.line_end)] if has_end else self._end_marks
        unplaced = sum(not pin.position for pin in pending)
        return Openings(is_free, may_extend, moves, unplaced / (unplaced + max(spare, 0)) if unplaced else 0)

    def after(self, draft: Partial, move: Move) -> Partial:
        text, tokens = self._pieces.texts[move.piece], self.tokens_of(draft)
        match move.kind:
            case "forced":
                return replace(draft, queue=draft.queue[1:])
            case "begin":
                return replace(draft, tokens=tokens, word=text[1:], word_pieces=(move.piece,), ends_in_pin=False)
            case "extend":
                longer = replace(draft, word=draft.word + text, word_pieces=(*draft.word_pieces, move.piece))
                return next(self._as_pin(longer), longer)
            case "pin":
                return self._with_pin(replace(draft, tokens=tokens, queue=move.rest), move.pin, move.tokens)
        is_done = move.kind == "stop" or text in marks.END_MARKS
        return replace(draft, tokens=(*tokens, text) if move.kind == "mark" else tokens, word="", is_done=is_done)

    def _with_pin(self, draft: Partial, index: int, tokens: Phrase) -> Partial:
        first = draft.first_pin or (len(draft.tokens), tokens[0].lower())
        whole = (*draft.tokens, *tokens)
        pending = tuple(other for other in draft.pending if other != index and not self._is_in_place(other, whole))
        return replace(draft, tokens=whole, word="", pending=pending, first_pin=first, ends_in_pin=True)

    def _is_in_place(self, index: int, tokens: Phrase) -> bool:
        """As "effects@3" is, once "special effects@2" is written."""
        pin, counted = self.pins[index], [token.lower() for token in self._count.counted(tokens)]
        return bool(pin.position) and any(tuple(counted[(pin.position or 0) - 1 :][: len(o)]) == o for o in pin.options)

    def _as_pin(self, draft: Partial) -> Iterator[Partial]:
        """A pinned word that the model has spelt out by itself."""
        place = self._count.size(draft.tokens) + 1
        if self._breaks([token.lower() for token in draft.tokens], (draft.word,)):
            return
        for index in draft.pending:
            if self.pins[index].position in (None, place):
                spellings = (move.tokens for move in self._spellings[index])
                yield from (self._with_pin(draft, index, tokens) for tokens in spellings if tokens == (draft.word,))

    def _is_whole(self, draft: Partial, tokens: Phrase) -> bool:
        """Whether the word that was begun may end here."""
        lower = [token.lower() for token in tokens]
        own, before = lower[len(draft.tokens) :], lower[: len(draft.tokens)]
        # A word that is pinned to a later place would come twice. Among several pins a short one, such as "the", may.
        is_reserved = any(tuple(own) in self.pins[index].options for index in draft.pending)
        is_reserved &= len(self.pins) == 1 or len(draft.word) > self._rules.short_word
        if draft.word.endswith("-") or is_reserved or not all(map(self.permits, own)):
            return False
        return not self._breaks(before, tokens[len(draft.tokens) :])

    def _breaks(self, before: list[str], added: Phrase, both_pinned: bool = False) -> bool:
        if self._is_english and not both_pinned and before and is_wrong_article(before[-1], added[0]):
            return True
        return bool(self._ban.phrases) and self._ban.is_broken_by([*before, *map(str.lower, added)])

    def _pin_moves(self, draft: Partial, tokens: Phrase, size: int, gap: int) -> Iterator[Move]:
        before = [token.lower() for token in tokens]
        for index in draft.pending:
            position = self.pins[index].position
            if index == self._closing and (
                len(draft.pending) > 1 or size + self.pins[index].size < self._length.shortest
            ):
                continue
            for move in self._spellings[index] if position in (None, size + 1) else ():
                fits = position or self._count.size(move.tokens) <= gap
                is_cased = not move.pin or not tokens  # a capital that only the first word may take
                if (
                    fits
                    and is_cased
                    and not marks.unpaired([*tokens, *move.tokens])[0]
                    and not self._breaks(before, move.tokens, bool(position) and draft.ends_in_pin)
                ):
                    yield move._replace(pin=index)


def _room_for(pins: list[Pin]) -> int:
    cells = {pin.position + offset for pin in pins if pin.position for offset in range(pin.size)}
    return len(cells) + sum(pin.size for pin in pins if not pin.position)


def _can_close(pin: Pin) -> bool:
    return not pin.position and all(option[-1] in marks.END_MARKS for option in pin.options)


def _spellings(pin: Pin, pieces: Pieces, vocabulary: Vocabulary) -> Iterator[Move]:
    """Each option as it stands inside a sentence, and as it starts one, which `pin` marks here."""
    for option in pin.options:
        inside = pin.capitals.get(option) or tuple(map(vocabulary.usual_case, option))
        first = (inside[0][0].title() + inside[0][1:], *inside[1:]) if inside[0].islower() else inside
        for at_start, tokens in enumerate(dict.fromkeys([inside, first])):
            head, *rest = pieces.of_phrase(tokens)
            yield Move("pin", head, at_start, tokens, tuple(rest))


def _partners(words: Words) -> Iterator[Pin]:
    """The quotes and brackets that pinned ones need."""
    tokens = [token for pin in words.pins for token in pin.options[0]]
    for opening, closing in marks.PAIRS.items():
        surplus = tokens.count(opening) % 2 if opening == closing else tokens.count(opening) - tokens.count(closing)
        mark = closing if surplus > 0 else opening
        yield from [Pin(mark, ((mark,),), None, 1)] * abs(surplus)


@lru_cache(4)
def _trie(words: frozenset[str], pieces: Pieces, vocabulary: Vocabulary) -> Trie:
    """For each beginning of a listed word, in pieces, the pieces that can follow."""
    trie: Trie = defaultdict(set, {(): set()})
    cases = {case for word in words for case in (vocabulary.usual_case(word), word.capitalize())}
    for spelling in pieces.encode([f" {word}" for word in cases]):
        for known, piece in enumerate(spelling):
            trie[spelling[:known]].add(piece)
    return dict(trie)
