"""Rejects banned words and phrases. A ban on "film" also covers "film's" and "film-making".

In English, accents and hyphens are ignored, so a ban on "café" or "e-mail" covers "cafe" and "email". In other
languages they tell words apart, as in "où" and "ou", so they must match.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from wordpin.calls import stop_if_over
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.generation.constraints.values import KEPT_LISTS, TEXTS, TextList, refuse_reserved
from wordpin.text.tokens import Phrase, Tokeniser, lowered, phrases

BANNED = "held a banned phrase"
SEPARATOR = re.compile(r"\||(?<=[^\d\s]),|(?<=\d),(?!\d)")  # splits at | and at commas, but not in "1,000"
JOINT = re.compile("['-]")
ACCENT_OR_HYPHEN = re.compile(r"[\u0300-\u036f]|(?<=[^\W\d])-(?=[^\W\d])")


@dataclass(frozen=True)
class Ban(Constraint):
    key, value_type, json_type, expects = "ban", TextList, str | list[str], TEXTS

    phrases: frozenset[Phrase]
    is_loose: bool = False  # accents and hyphens make no difference

    @staticmethod
    def merged(from_flags: tuple[str, ...], from_line: tuple[str, ...]) -> tuple[str, ...]:
        return from_flags + from_line

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        info = earlier.info
        is_english = info.is_english and info.tokeniser.language == "en"
        return cls(_phrases_of(tuple(value or ()), info.tokeniser), is_english)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, banned=self.phrases)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._plain(phrase[0]) for phrase in self.phrases if len(phrase) == 1)

    @cached_property
    def _longer(self) -> frozenset[Phrase]:
        return frozenset(tuple(map(self._plain, phrase)) for phrase in self.phrases if len(phrase) > 1)

    @cached_property
    def _sizes(self) -> set[int]:
        return set(map(len, self._longer))

    @property
    def masks(self) -> bool:
        return bool(self._words)

    def permits(self, token: str) -> bool:
        if token.isalnum():
            return self._plain(token) not in self._words
        # Any run of parts counts, so that a ban on "sci-fi" also holds for "sci-fi's".
        joints = [joint.start() for joint in JOINT.finditer(token)]
        starts, ends = [0, *(joint + 1 for joint in joints)], [*joints, len(token)]
        return self._words.isdisjoint(self._plain(token[start:end]) for start in starts for end in ends)

    def may_follow(self, before: Phrase, token: str) -> bool:
        return not any(
            tuple(map(self._plain, lowered((*before, token)[-size:]))) in self._longer for size in self._sizes
        )

    def is_broken_by(self, tokens: Sequence[str]) -> bool:
        """Returns whether these lower-case tokens contain a banned word or phrase."""
        plain = list(map(self._plain, tokens))
        has_phrase = any(phrase in self._longer for size in self._sizes for phrase in phrases(plain, size))
        return has_phrase or not all(map(self.permits, tokens))

    def fault(self, candidate: Candidate) -> str | None:
        return BANNED if self.is_broken_by(candidate.tokens) else None

    def _plain(self, token: str) -> str:
        if not self.is_loose or (token.isascii() and token.isalnum()):
            return token
        return ACCENT_OR_HYPHEN.sub("", unicodedata.normalize("NFD", token))


@lru_cache(KEPT_LISTS)
def _phrases_of(texts: tuple[str, ...], tokeniser: Tokeniser) -> frozenset[Phrase]:
    banned: set[Phrase] = set()
    for entry in (entry for text in texts for entry in SEPARATOR.split(refuse_reserved(text))):
        stop_if_over()
        banned.add(tuple(tokeniser(entry)))
    return frozenset(banned - {()})
