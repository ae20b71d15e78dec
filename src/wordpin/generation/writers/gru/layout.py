"""Draws a layout: a sentence's length and the position of each pinned word, before any other word is written.

Both follow their distribution in the training text, so a word with no position lands where it usually stands.
"""

from collections.abc import Iterator

import numpy as np

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.generation.writers.gru.encoded import Encoded, EncodedPin, TokenIds
from wordpin.generation.writers.gru.statistics import EDGE, CorpusStatistics
from wordpin.generation.writers.rules import GruRules

FREE = -1

Cells = list[int]
Place = tuple[int, TokenIds]  # a start, from 0, and what stands there


class Layouts:
    def __init__(
        self, constraints: Encoded, statistics: CorpusStatistics, end_marks: list[int], rules: GruRules
    ) -> None:
        """Finds the lengths that the pins fit in. If they leave room, the last token is kept for a closing mark."""
        self._pins = sorted(constraints.pins, key=lambda pin: (pin.position is None, -min(map(len, pin.options))))
        self._statistics, self._end_marks, self._holds_banned = statistics, end_marks, constraints.holds_banned
        self._steps = rules.layout_steps
        pinned = {word for pin in self._pins for option in pin.options for word in option}
        self._ratios = {
            (side, word): statistics.position_ratios(side, word, rules) for word in pinned for side in (0, 1)
        }
        lengths = range(constraints.shortest, constraints.longest + 1)
        # In order of preference: whether the last token is a closing mark, and whether a pinned mark must be it.
        for ends_in_mark, pins_close in ((bool(end_marks), True), (bool(end_marks), False), (False, False)):
            self.ends_in_mark, self._pins_close = ends_in_mark, pins_close
            self._examples = {n: cells for n in lengths if (cells := self._search(n))}
            if self._examples:
                break
        self.lengths = list(self._examples)

    def draw(self, count: int, generator: np.random.Generator) -> Sentences:
        """Returns random layouts, as sentences with FREE wherever no word is pinned."""
        weights = self._statistics.lengths[self.lengths] + 1.0
        lengths = generator.choice(self.lengths, count, p=weights / weights.sum()).tolist()
        draws = generator.random((count, len(self._pins)))
        return Sentences.of([self._drawn(length, uniform) for length, uniform in zip(lengths, draws, strict=True)])

    def _drawn(self, length: int, draws: np.ndarray) -> Cells:
        cells, taken = [FREE] * length, list[Place]()
        for pin, draw in zip(self._pins, draws, strict=True):
            places = list(self._places(pin, cells, taken))
            if not places:  # the random choices left no room, so use the layout that the search found
                return self._examples[length]
            totals = np.cumsum([self._weight(start, option, length) for start, option in places])
            taken.append(places[totals.searchsorted(draw * totals[-1])])
            cells = _with(cells, *taken[-1])
        return cells

    def _weight(self, start: int, option: TokenIds, length: int) -> float:
        after = length - start - len(option)
        return self._ratios[0, option[0]][min(start, EDGE)] * self._ratios[1, option[-1]][min(after, EDGE)]

    def _search(self, length: int) -> Cells | None:
        """Returns one layout of this length, by a bounded depth-first search, or None if it finds none."""
        waiting = [(list[Place](), [FREE] * length)]
        for _ in range(self._steps):
            if not waiting:
                break
            taken, cells = waiting.pop()
            placed = len(taken)
            if self._holds_banned(cells):
                continue
            if placed == len(self._pins):
                return cells
            still_needed = {word for pin in self._pins[placed:] if len(pin.options) == 1 for word in pin.options[0]}
            marks = self.ends_in_mark and cells[-1] == FREE and still_needed.isdisjoint(self._end_marks)
            if len(still_needed.difference(cells)) + marks <= cells.count(FREE):
                places = self._places(self._pins[placed], cells, taken)
                following = [([*taken, place], _with(cells, *place)) for place in places]
                following.sort(key=lambda option: -option[1].count(FREE))  # the tightest and leftmost is tried first
                waiting += reversed(following)
        return None

    def _places(self, pin: EncodedPin, cells: Cells, taken: list[Place]) -> Iterator[Place]:
        for option in pin.options:
            ends_sentence = self.ends_in_mark and self._pins_close and option[-1] in self._end_marks
            last_start = len(cells) - len(option) - (self.ends_in_mark and not ends_sentence)
            if pin.position:
                starts = range(pin.position - 1, min(pin.position, last_start + 1))
            else:
                starts = range(max(last_start, 0) if ends_sentence else 0, last_start + 1)
            for start in starts:
                is_own = (start, option) not in taken
                if is_own and all(cell in (FREE, word) for cell, word in zip(cells[start:], option, strict=False)):
                    yield start, option


def _with(cells: Cells, start: int, option: TokenIds) -> Cells:
    return [*cells[:start], *option, *cells[start + len(option) :]]


def first_pin_ends(layouts: Sentences) -> Ints:
    """Returns the position at which each layout's first run of pinned words ends, or 0 if it has none."""
    pinned = layouts.tokens != FREE
    is_last = layouts.positions == layouts.lengths[layouts.owners]
    ends = np.where(pinned & (is_last | ~np.roll(pinned, -1)), layouts.positions, len(pinned) + 1)
    return np.minimum.reduceat(ends, layouts.starts) % (len(pinned) + 1)
