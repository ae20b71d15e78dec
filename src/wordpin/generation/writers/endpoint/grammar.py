"""Compiles a request into a GBNF grammar, with which llama.cpp and vLLM can constrain their decoding.

The grammar has a rule for each state of a sentence: its length so far, and the pins that it lacks. It only steers. What
it leaves out, such as bans and labels, is left to the prompt and the final check.
"""

import itertools
import json
import re
from collections.abc import Collection, Iterator

from wordpin.generation.constraints.base import Constraints
from wordpin.generation.constraints.decoding_plan import Pin
from wordpin.text.detokenise import detokenise
from wordpin.text.marks import is_word

MOST_UNORDERED = 4  # pins without a position. More must come in the prompt's order, or there would be too many states
MOST_LISTED = 20_000  # allowed words
# A word is bounded, or a model that has run out of room would glue its last words together without end.
LETTERS = r"[0-9A-Za-z\u00C0-\u1FFF\u3040-\uD7A3]{1,18}"
# No possessives beside a pin: a model would write "director's" for "director", and be forced to add that at the end.
CONTRACTIONS = " | ".join(
    [
        '[A-Za-z]{2,6} "n\'t"',
        '[A-Za-z]{1,5} "\'" ("m" | "re" | "ve" | "ll" | "d")',
        '([Ii] "t" | [Tt] "hat" | [Tt] "here" | [Hh] "e" | [Ss] "he") "\'s"',
    ]
)
ENDINGS = '"." | "!" | "?"'

Lacking = tuple[int, ...]  # pins, by their place in the prompt


def grammar_of(constraints: Constraints, pins: list[Pin]) -> str | None:
    """Returns the grammar, or None if it cannot express the request, as when pins overlap or are punctuation."""
    if not all(is_word(option[0]) and is_word(option[-1]) for pin in pins for option in pin.options):
        return None
    states = _States(constraints, pins)
    if not (start := states.rule(0, tuple(range(len(pins))))):
        return None
    rules = {"root": start, "word": _word(constraints), "end": ENDINGS if constraints.info.end_marks else '""'}
    rules |= {f"pin{at}": _spellings(pin) for at, pin in enumerate(pins)}
    return "".join(f"{name} ::= {body}\n" for name, body in (rules | states.bodies).items())


class _States:
    def __init__(self, constraints: Constraints, pins: list[Pin]) -> None:
        self._plan, self._pins = constraints.plan, pins
        self._counts_marks = self._plan.unit.counts_marks
        self._end_size = int(self._counts_marks and bool(constraints.info.end_marks))
        self._is_ordered = sum(not pin.position for pin in pins) > MOST_UNORDERED
        self._names: dict[tuple[int, Lacking], str | None] = {}
        self.bodies: dict[str, str] = {}

    def rule(self, size: int, lacking: Lacking) -> str | None:
        """Returns the name of the rule for the rest of a sentence, or None if the sentence cannot be finished."""
        if (size, lacking) not in self._names:
            ways = list(self._ways(size, lacking))
            name = self._names[size, lacking] = f"s{len(self.bodies)}" if ways else None
            if name:
                self.bodies[name] = " | ".join(ways)
        return self._names[size, lacking]

    def _ways(self, size: int, lacking: Lacking) -> Iterator[str]:
        is_late = any(0 < (self._pins[at].position or 0) <= size for at in lacking)
        if is_late or size + self._end_size > self._plan.longest:
            return
        if size and not lacking and size + self._end_size >= self._plan.shortest:
            yield "end"
        joints = [('" "', size), ('", "', size + self._counts_marks)] if size else [("", 0)]
        for joint, before in joints:
            if rest := self.rule(before + 1, lacking):
                yield f"{joint} word {rest}"
            for at in self._due(before, lacking):
                if rest := self.rule(before + self._pins[at].size, tuple(other for other in lacking if other != at)):
                    yield f"{joint} pin{at} {rest}"

    def _due(self, size: int, lacking: Lacking) -> list[int]:
        free = [at for at in lacking if not self._pins[at].position]
        placed = [at for at in lacking if self._pins[at].position == size + 1]
        return placed + (free[:1] if self._is_ordered else free)


def _word(constraints: Constraints) -> str:
    allowed = constraints.plan.allowed
    if allowed and len(allowed.words) <= MOST_LISTED:
        return _trie(sorted(filter(constraints.mask or bool, allowed.words)), is_start=True)
    if constraints.info.tokeniser.split_contractions:
        return f'{LETTERS} ("-" {LETTERS})?'
    if constraints.info.is_english and constraints.plan.pins:
        return f'{LETTERS} ("-" {LETTERS})? | {CONTRACTIONS}'
    return f"{LETTERS} (['-] {LETTERS})?"


def _trie(words: Collection[str], is_start: bool = False) -> str:
    """Returns a rule for sorted words, as a prefix tree. With plain alternatives a server would track thousands."""
    ways = []
    for letter, own in itertools.groupby(filter(None, words), lambda word: word[0]):
        rests = [word[1:] for word in own]
        head = _in_either_case(letter) if is_start else _literal(letter)
        ways.append(f"{head} ({_trie(rests)}){'?' if '' in rests else ''}" if any(rests) else head)
    return " | ".join(ways)


def _spellings(pin: Pin) -> str:
    texts = (detokenise(pin.capitals.get(option, option), inside=True) for option in pin.options)
    return " | ".join(f"{_in_either_case(text[0])} {_literal(text[1:])}" for text in texts)


def _in_either_case(letter: str) -> str:
    return f"({_literal(letter)} | {_literal(letter.upper())})" if re.match(r"[^\W\d]", letter) else _literal(letter)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
