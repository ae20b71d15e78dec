"""Keeps out obscene, violent and hateful words in all their forms, unless they are pinned."""

import argparse
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator

from wordpin.calls import stop_if_over
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.values import KEPT_LISTS, Texts
from wordpin.text.tokens import Phrase, Tokeniser

UNSAFE = Path(__file__).with_name("unsafe.txt")


@cache
def _usual_list() -> list[str]:
    return [line for line in UNSAFE.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]


def _spelt_out(value: Any) -> Any:
    """A receipt holds the list itself, so that it replays after the list has changed."""
    if isinstance(value, str):
        raise ValueError
    return (_usual_list() if value else []) if isinstance(value, bool) else value


@dataclass(frozen=True)
class Safe(Constraint):
    key, expects = "safe", "true, false, or a list of the words to keep out"
    value_type = Annotated[Texts, BeforeValidator(_spelt_out)]
    json_type = bool | list[str]

    ban: Ban

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        meaning = f"keep out the obscene, violent and hateful words of {UNSAFE}".replace("%", "%%")
        parser.add_argument("--safe", action="store_true", help=meaning)

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        whole = _ban_of(tuple(value or ()), earlier.scope.tokeniser.plain, earlier[Ban].is_loose)
        pinned = [option for pin in earlier.brief.pins for option in pin.options if whole.is_broken_by(option)]
        if not pinned:
            return cls(whole)
        alone = {form: Ban(frozenset([form]), whole.is_loose) for form in whole.phrases}
        kept = frozenset(form for form, ban in alone.items() if not any(map(ban.is_broken_by, pinned)))
        return cls(Ban(kept, whole.is_loose))

    @property
    def masks(self) -> bool:
        return self.ban.masks

    def permits(self, token: str) -> bool:
        return self.ban.permits(token)

    def may_follow(self, before: Phrase, token: str) -> bool:
        return self.ban.may_follow(before, token)

    def fault(self, candidate: Candidate) -> str | None:
        return "held a word that is not safe" if self.ban.phrases and self.ban.is_broken_by(candidate.tokens) else None


@lru_cache(KEPT_LISTS)
def _ban_of(entries: tuple[str, ...], tokeniser: Tokeniser, is_loose: bool) -> Ban:
    forms: set[Phrase] = set()
    for text in (text for entry in entries for text in entry.split("|")):
        stop_if_over()
        if tokens := tokeniser(text):
            forms |= Inflect(True).forms(tuple(tokens))
    return Ban(frozenset(forms), is_loose)
