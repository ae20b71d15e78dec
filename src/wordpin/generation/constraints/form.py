"""The constraints on form that apply to every written sentence, whatever the request and the writer."""

from dataclasses import dataclass, field
from typing import Self

from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, fit_in, with_partners
from wordpin.text import marks
from wordpin.text.forms import is_cut_off, is_wrong_article
from wordpin.text.tokens import Phrase, lowered, phrases

UNBALANCED = "left a quote or bracket open"
WRONG_ARTICLE = 'had the wrong one of "a" and "an"'
LOOPED = "went in a loop"
REPEATED = "repeated an earlier draft"


@dataclass(frozen=True)
class BalancedMarks(Constraint):
    """Quotes and brackets may appear only if one is pinned, and then they must be balanced."""

    pinned: frozenset[str]

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        return cls(frozenset(marks.partners(earlier.plan.pinned_tokens)))

    def may_follow(self, before: Phrase, token: str) -> bool:
        return token not in marks.PAIRS.values() or not marks.unpaired([*before, token])[0]

    def fault(self, candidate: Candidate) -> str | None:
        if not marks.is_balanced(candidate.tokens):
            return UNBALANCED
        if not self.pinned.issuperset(marks.partners(candidate.tokens)):
            return "had a quote or bracket that was not pinned"
        return None


@dataclass(frozen=True)
class _EnglishRule(Constraint):
    """The base of rules that apply only to English, and that the request's own pins may overrule."""

    is_english: bool
    plan: DecodingPlan
    pinned_pairs: frozenset[Phrase]

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        options = (option for pin in earlier.plan.pins for option in pin.options)
        pairs = frozenset(pair for option in options for pair in phrases(option, 2))
        return cls(earlier.info.is_english, earlier.plan, pairs)


class Articles(_EnglishRule):
    """In English, "a" and "an" suit the next word, unless the request has put the two side by side."""

    def may_follow(self, before: Phrase, token: str) -> bool:
        if not self.is_english or not before or not is_wrong_article(before[-1].lower(), token):
            return True
        is_letter = before[-1] == "A" and len(before) > 1 and marks.is_word(before[-2])  # as in "plan A is"
        place = self.plan.unit.size(before)
        is_placed = {place, place + 1} <= self.plan.pinned_cells
        return is_letter or is_placed or lowered((before[-1], token)) in self.pinned_pairs

    def fault(self, candidate: Candidate) -> str | None:
        return None if self.follows_throughout(candidate.cased) else WRONG_ARTICLE


@dataclass(frozen=True)
class ClosingMark(Constraint):
    """A sentence ends in a full stop, ! or ?, unless the pins fill its last place, or no such mark may be written."""

    is_needed: bool

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        plan, permits = earlier.plan, earlier.mask or bool
        has_room = not plan.unit.counts_marks or fit_in(with_partners(plan.pins), plan.longest - 1)
        return cls(has_room and any(map(permits, earlier.info.end_marks)))

    def fault(self, candidate: Candidate) -> str | None:
        # An abbreviation's dot also ends a sentence, and a quote or bracket may close after the mark.
        is_closed = candidate.text.rstrip("".join(marks.PAIRS.values())).endswith(marks.END_MARKS)
        return None if is_closed or not self.is_needed else "had no closing mark"


class WholeEnding(_EnglishRule):
    """An English sentence does not stop where more must follow, as in "that are worth a.", unless it is pinned so."""

    def may_follow(self, before: Phrase, token: str) -> bool:
        if not self.is_english or token not in (*marks.END_MARKS, "..."):
            return True
        while before and before[-1] in marks.PAIRS.values():
            before = before[:-1]
        if not is_cut_off(before) or lowered((before[-1], token)) in self.pinned_pairs:
            return True
        unit, place = self.plan.unit, self.plan.unit.size(before)
        last_place = self.plan.longest - 1 if unit.counts_marks else self.plan.longest  # before the closing mark
        return place >= last_place and place in self.plan.pinned_cells

    def fault(self, candidate: Candidate) -> str | None:
        return None if self.follows_throughout(candidate.cased) else "stopped in mid-phrase"


@dataclass(frozen=True)
class NoLoops(Constraint):
    """No bigram appears twice, unless both its words are pinned. Small models tend to fall into loops."""

    pinned: frozenset[str]

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        return cls(earlier.plan.pinned_tokens.union(marks.partners(earlier.plan.pinned_tokens)))

    def may_follow(self, before: Phrase, token: str) -> bool:
        if token not in before:
            return True
        pair = lowered((before[-1], token))
        return self.pinned.issuperset(pair) or pair not in phrases(lowered(before), 2)

    def fault(self, candidate: Candidate) -> str | None:
        return None if self.follows_throughout(tuple(candidate.tokens)) else LOOPED


@dataclass(frozen=True)
class NoRepeats(Constraint):
    """No two sentences of one answer have the same words."""

    seen: set[Phrase] = field(default_factory=set)

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        return cls()

    def fault(self, candidate: Candidate) -> str | None:
        return REPEATED if _wording(candidate) in self.seen else None

    def remember(self, candidate: Candidate) -> None:
        self.seen.add(_wording(candidate))


def _wording(candidate: Candidate) -> Phrase:
    return tuple(filter(marks.is_word, candidate.tokens))
