"""A phrase with gaps, such as "put ... off": its pinned parts must come in order, with a few words between them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Pin
from wordpin.generation.constraints.values import Whole
from wordpin.generation.constraints.words import MAX_WORDS, Words
from wordpin.text.marks import is_word
from wordpin.text.tokens import Phrase, lowered

NARROW, WIDEST = 3, 20  # in words. A gap wider than NARROW may hold a clause, and so a comma
Width = Annotated[Whole, Field(ge=0, le=WIDEST)]


@dataclass(frozen=True)
class Gaps(Constraint):
    key, value_type = "gaps", Annotated[tuple[Width, ...], Field(max_length=MAX_WORDS + 1)]
    expects = f"a list with a width for the gap before each pin, and after the last, each from 0 to {WIDEST}"
    json_type = list[int]

    words: Words
    gaps: tuple[int, ...]  # the most words in each gap. The first and last only say whether a word is needed

    @classmethod
    def parse(cls, value: tuple[int, ...] | None, earlier: Constraints) -> Self:
        words, gaps = earlier[Words], value or ()
        if gaps and (len(gaps) != len(words.pins) + 1 or not words.pins or not all(gaps[1:-1])):
            raise UserError(f"A phrase with gaps must be the only pinned words, and gaps must be {cls.expects}.")
        return cls(words, gaps)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, in_order=bool(self.gaps))

    def may_follow(self, before: Phrase, token: str) -> bool:
        if not self.gaps:
            return True
        written, since = self._progress(lowered(before))
        pending, token = self.words.pins[written:], token.lower()
        if self.gaps[written] and not since:
            return _fits([token], self.gaps[written], 0) and not any(_opens(pin, token) for pin in pending)
        if not pending or any(token in option for option in pending[0].options):
            return True
        is_early = any(_opens(pin, token) for pin in pending[1:])
        return not is_early and (not written or _fits(lowered((*before[-since:], token)), self.gaps[written]))

    def fault(self, candidate: Candidate) -> str | None:
        if not self.gaps:
            return None
        spans = self.words.spans(candidate)
        ends = [0, *(end for _, span in spans for end in span), len(candidate.text)]
        first, *inner, last = (
            candidate.tokeniser(candidate.text[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)
        )
        is_met = (
            [pin.text for pin, _ in spans] == [pin.text for pin in self.words.pins]
            and all(_fits(tokens, width) for tokens, width in zip(inner, self.gaps[1:-1], strict=True))
            and (not self.gaps[0] or any(map(is_word, first[-1:])))
            and (not self.gaps[-1] or (any(map(is_word, last)) and _fits(last[:1], self.gaps[-1], 0)))
        )
        return None if is_met else "did not fill the phrase's gaps"

    def _progress(self, tokens: Phrase) -> tuple[int, int]:
        """Returns how many of the pinned parts have been written, and how many tokens follow the last of them."""
        end = 0
        for written, pin in enumerate(self.words.pins):
            places = itertools.product(range(end, len(tokens)), pin.options)
            found = next((at + len(own) for at, own in places if tokens[at : at + len(own)] == own), None)
            if found is None:
                return written, len(tokens) - end
            end = found
        return len(self.words.pins), len(tokens) - end


def _fits(tokens: Sequence[str], width: int, fewest: int = 1) -> bool:
    """Returns whether the tokens may fill a gap of this width."""
    words = sum(map(is_word, tokens))
    return fewest <= words <= width and all(is_word(token) or (token == "," and width > NARROW) for token in tokens)


def _opens(pin: Pin, token: str) -> bool:
    return any(option[0] == token for option in pin.options)
