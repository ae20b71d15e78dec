"""Restricts a sentence to a list of allowed words, besides pinned words and punctuation.

With or without a list, it also rejects any web or mail address that is not pinned.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from wordpin.calls import stop_if_over
from wordpin.errors import UserError
from wordpin.generation.constraints.ban import Ban
from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.constraints.values import KEPT_LISTS, TEXTS, TextList
from wordpin.text.lexicon import Lexicon
from wordpin.text.marks import is_word
from wordpin.text.repairs import is_address
from wordpin.text.tokens import Tokeniser

SEPARATOR = re.compile(r"[|;\s]+")


@dataclass(frozen=True)
class Allow(Constraint):
    key, value_type, json_type, expects = "allow", TextList, str | list[str], TEXTS

    listed: Lexicon | None  # None if every word is allowed
    pinned: Lexicon = field(compare=False)  # the token mask is cached by equality, and ignores the pins

    @classmethod
    def parse(cls, value: tuple[str, ...] | None, earlier: Constraints) -> Self:
        pinned = Lexicon(earlier.plan.pinned_tokens)
        if value is None:
            return cls(None, pinned)
        listed = _words_of(tuple(value), earlier.info.tokeniser.plain, earlier[Inflect])
        if not any(map(earlier[Ban].permits, listed.words)):
            raise UserError("No word is left to write with: the list is empty, or every allowed word is banned.")
        return cls(listed, pinned)

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        return replace(plan, allowed=self.listed)

    @property
    def masks(self) -> bool:
        return self.listed is not None

    @property
    def word_list(self) -> Lexicon | None:
        return self.listed

    def permits(self, token: str) -> bool:
        return self.listed is None or token in self.listed or not is_word(token)

    def permits_start(self, letters: str) -> bool:
        return self.listed is None or self.listed.has_prefix(letters) or self.pinned.has_prefix(letters)

    def fault(self, candidate: Candidate) -> str | None:
        if any(is_address(token) and token not in self.pinned for token in candidate.tokens):
            return "held a web or mail address"
        is_met = all(self.permits(token) or token in self.pinned for token in candidate.tokens)
        return None if is_met else "held a word that is not allowed"


@lru_cache(KEPT_LISTS)
def _words_of(texts: tuple[str, ...], tokeniser: Tokeniser, inflect: Inflect) -> Lexicon:
    """Returns the words in the list's entries, with all their forms if inflection is on."""
    words: set[str] = set()
    for entry in (entry for text in texts for entry in SEPARATOR.split(text)):
        stop_if_over()
        words.update(form for word in filter(is_word, tokeniser(entry)) for (form,) in inflect.forms((word,)))
    return Lexicon(words)
