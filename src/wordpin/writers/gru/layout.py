"""Decides a sentence's length and the place of each pinned word, before any other word is written.

Both are drawn as the training text has them, so a word with no position lands where it usually stands.
"""

from collections.abc import Iterator

import numpy as np

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.writers.gru.encoded import Constraints, Phrase, Pin
from wordpin.writers.gru.statistics import EDGE, CorpusStatistics

FREE = -1
SEARCH_STEPS = 5000

Cells = list[int]


class Layouts:
    def __init__(self, constraints: Constraints, statistics: CorpusStatistics, end_marks: list[int]) -> None:
        """Where the pins leave room, the last token is kept for one of `end_marks`."""
        self._pins = sorted(constraints.pins, key=lambda pin: (pin.position is None, -min(map(len, pin.options))))
        self._statistics, self._end_marks, self._holds_banned = statistics, end_marks, constraints.holds_banned
        self._leanings = {(side, w): statistics.leaning(side, w) for w in constraints.pinned_words for side in (0, 1)}
        lengths = range(constraints.shortest, constraints.longest + 1)
        for self.ends_in_mark in (bool(end_marks), False):
            self._examples = {n: cells for n in lengths if (cells := self._search(n))}
            if self._examples:
                break
        self.lengths = list(self._examples)

    def draw(self, count: int, generator: np.random.Generator) -> Sentences:
        """Sentences with FREE wherever no word is pinned."""
        weights = self._statistics.lengths[self.lengths] + 1.0
        lengths = generator.choice(self.lengths, count, p=weights / weights.sum()).tolist()
        draws = generator.random((count, len(self._pins)))
        return Sentences.of([self._drawn(length, uniform) for length, uniform in zip(lengths, draws, strict=True)])

    def _drawn(self, length: int, draws: np.ndarray) -> Cells:
        cells = [FREE] * length
        for pin, draw in zip(self._pins, draws, strict=True):
            places = list(self._places(pin, cells))
            if not places:  # a tight fit, which chance has missed
                return self._examples[length]
            totals = np.cumsum([self._weight(start, option, length) for start, option in places])
            cells = _with(cells, *places[totals.searchsorted(draw * totals[-1])])
        return cells

    def _weight(self, start: int, option: Phrase, length: int) -> float:
        after = length - start - len(option)
        return self._leanings[0, option[0]][min(start, EDGE)] * self._leanings[1, option[-1]][min(after, EDGE)]

    def _search(self, length: int) -> Cells | None:
        waiting = [(0, [FREE] * length)]
        for _ in range(SEARCH_STEPS):
            if not waiting:
                break
            placed, cells = waiting.pop()
            if self._holds_banned(cells):
                continue
            if placed == len(self._pins):
                return cells
            still_needed = {word for pin in self._pins[placed:] if len(pin.options) == 1 for word in pin.options[0]}
            marks = self.ends_in_mark and cells[-1] == FREE and still_needed.isdisjoint(self._end_marks)
            if len(still_needed.difference(cells)) + marks <= cells.count(FREE):
                following = [_with(cells, *place) for place in self._places(self._pins[placed], cells)]
                following.sort(key=lambda option: -option.count(FREE))  # the tightest and leftmost is tried first
                waiting += [(placed + 1, option) for option in reversed(following)]
        return None

    def _places(self, pin: Pin, cells: Cells) -> Iterator[tuple[int, Phrase]]:
        for option in pin.options:
            ends_sentence = self.ends_in_mark and option[-1] in self._end_marks
            last_start = len(cells) - len(option) - (self.ends_in_mark and not ends_sentence)
            if pin.position:
                starts = range(pin.position - 1, min(pin.position, last_start + 1))
            else:
                starts = range(max(last_start, 0) if ends_sentence else 0, last_start + 1)
            for start in starts:
                if all(cell in (FREE, word) for cell, word in zip(cells[start:], option, strict=False)):
                    yield start, option


def _with(cells: Cells, start: int, option: Phrase) -> Cells:
    return [*cells[:start], *option, *cells[start + len(option) :]]


def first_pin_ends(layouts: Sentences) -> Ints:
    """For each layout, the position at which its first unbroken run of pinned words ends; 0 if it has none."""
    pinned = layouts.tokens != FREE
    is_last = layouts.positions == layouts.lengths[layouts.owners]
    ends = np.where(pinned & (is_last | ~np.roll(pinned, -1)), layouts.positions, len(pinned) + 1)
    return np.minimum.reduceat(ends, layouts.starts) % (len(pinned) + 1)
