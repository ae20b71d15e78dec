"""Keeps out obscene, violent and hateful words in all their forms, unless they are pinned."""

import argparse
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator

from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Candidate, Constraint, Constraints
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.values import Texts
from wordpin.constraints.words import Words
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

    ban: Ban

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        meaning = f"keep out the obscene, violent and hateful words of {UNSAFE}".replace("%", "%%")
        parser.add_argument("--safe", action="store_true", help=meaning)

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        whole = Ban(forms := _forms(value or (), earlier.scope.tokeniser))
        options = [option for pin in earlier[Words].pins for option in pin.options if whole.is_broken_by(option)]
        return cls(Ban(frozenset(f for f in forms if not any(map(Ban(frozenset([f])).is_broken_by, options)))))

    @property
    def masks(self) -> bool:
        return self.ban.masks

    def permits(self, token: str) -> bool:
        return self.ban.permits(token)

    def fault(self, candidate: Candidate) -> str | None:
        return "held a word that is not safe" if self.ban.phrases and self.ban.is_broken_by(candidate.tokens) else None


@lru_cache(8)
def _forms(entries: tuple[str, ...], tokeniser: Tokeniser) -> frozenset[Phrase]:
    listed = (tuple(tokens) for entry in entries for each in entry.split("|") if (tokens := tokeniser(each)))
    return frozenset(form for phrase in listed for form in Inflect(True).forms(phrase))
