"""Keeps out obscene, violent and hateful words in all their forms, unless they are pinned."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator

from wordpin.calls import stop_if_over
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.disguises import Disguises, derived_from
from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.constraints.values import KEPT_LISTS, TextList
from wordpin.text.tokens import Phrase, Tokeniser

UNSAFE = Path(__file__).with_name("unsafe.txt")


@cache
def _usual_list() -> list[str]:
    return [line for line in UNSAFE.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]


def _spelt_out(value: Any) -> Any:
    """Replaces `true` with the list itself, so that a receipt still replays after unsafe.txt has changed."""
    if isinstance(value, str):
        raise ValueError
    return (_usual_list() if value else []) if isinstance(value, bool) else value


@dataclass(frozen=True)
class Safe(Constraint):
    key, expects = "safe", "true, false, or a list of the words to keep out"
    value_type = Annotated[TextList, BeforeValidator(_spelt_out)]
    json_type = bool | list[str]

    ban: Ban
    disguises: Disguises
    spared: frozenset[str]  # the pinned tokens, which are exempt from the check for disguises

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        whole, disguises = _parsed(tuple(value or ()), earlier.info.tokeniser.plain, earlier[Ban].is_loose)
        options = [option for pin in earlier.plan.pins for option in pin.options]
        spared = frozenset(token for option in options for token in option if whole.phrases and len(token) > 1)
        return cls(_without(whole, options), disguises, spared)

    @property
    def masks(self) -> bool:
        return self.ban.masks

    def permits(self, token: str) -> bool:
        return self.ban.permits(token) and not self._is_disguised(token)

    def may_follow(self, before: Phrase, token: str) -> bool:
        return self.ban.may_follow(before, token)

    def fault(self, candidate: Candidate) -> str | None:
        if not self.ban.phrases:
            return None
        is_unsafe = self.ban.is_broken_by(candidate.tokens) or any(map(self._is_disguised, candidate.tokens))
        return "held a word that is not safe" if is_unsafe or self._has_masked_word(candidate.text) else None

    def _is_disguised(self, token: str) -> bool:
        return self.masks and self.disguises.hides_one(token) and token not in self.spared

    def _has_masked_word(self, text: str) -> bool:
        """Looks for spellings such as "sh*t" in the text, since the tokeniser cuts them into several tokens."""
        for token in filter(self.disguises.masks_one, self.spared):
            text = re.sub(rf"(?i)(?<!\w){re.escape(token)}(?!\w)", ",", text)
        return self.disguises.masks_one(text)


def _without(ban: Ban, pinned: list[Phrase]) -> Ban:
    """Returns the ban without the entries that the pinned phrases would break."""
    if not (pinned := list(filter(ban.is_broken_by, pinned))):
        return ban
    needed = {form for form in ban.phrases if any(map(Ban(frozenset([form]), ban.is_loose).is_broken_by, pinned))}
    return Ban(ban.phrases - needed, ban.is_loose)


@lru_cache(KEPT_LISTS)
def _parsed(entries: tuple[str, ...], tokeniser: Tokeniser, is_loose: bool) -> tuple[Ban, Disguises]:
    """Returns a ban on every form of the entries, and a detector of their disguises. `is_loose` means English."""
    forms, derived = set[Phrase](), set[str]()
    for text in (text for entry in entries for text in entry.split("|")):
        stop_if_over()
        if tokens := tokeniser(text):
            forms |= Inflect(True).forms(tuple(tokens))
        if is_loose and len(tokens) == 1 and len(tokens[0]) > 2 and tokens[0].isalpha():
            derived |= {tokens[0], *derived_from(tokens[0])}
    words = {form[0] for form in forms if len(form) == 1}
    return Ban(frozenset(forms | {(word,) for word in derived}), is_loose), Disguises(words | derived, derived)
