"""Rejects made-up words, which a subword model can write.

Every word must be pinned, on the allow list, in the corpus, or in an English dictionary.
"""

import re
from dataclasses import dataclass
from typing import Self

from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.text import forms
from wordpin.text.lexicon import Lexicon
from wordpin.text.marks import is_word
from wordpin.text.spelling import CLITICS
from wordpin.text.tokens import Phrase

CLITIC = re.compile(rf"(?:{CLITICS})$")


@dataclass(frozen=True)
class Spelling(Constraint):
    corpus: Lexicon
    is_english: bool
    pinned: Lexicon
    has_list: bool  # if there is an allow list, `Allow` checks the words instead

    @classmethod
    def parse(cls, value: None, earlier: Constraints) -> Self:
        info, plan = earlier.info, earlier.plan
        return cls(info.vocabulary.lexicon, info.is_english, Lexicon(plan.pinned_tokens), plan.allowed is not None)

    def permits_start(self, letters: str) -> bool:
        if self.has_list or self.pinned.has_prefix(letters) or self.corpus.has_prefix(letters):
            return True
        whole, hyphen, rest = letters.rpartition("-")
        if hyphen:
            return self._is_known(whole) and self.permits_start(rest)
        if "'" in letters:
            return self._is_known(letters)
        return self.is_english and forms.starts_a_word(letters)

    def may_follow(self, before: Phrase, token: str) -> bool:
        return self.has_list or self._is_known(token.lower())

    def fault(self, candidate: Candidate) -> str | None:
        return None if self.follows_throughout(candidate.cased) else "held a made-up word"

    def _is_known(self, word: str) -> bool:
        if word in self.corpus or word in self.pinned or any(map(str.isdigit, word)) or not is_word(word):
            return True
        if self.is_english and forms.is_in_dictionary(word):
            return True
        if "-" in word:
            return all(part and self._is_known(part) for part in word.split("-"))
        stem = CLITIC.sub("", word.removesuffix("."), count=1)
        return stem != word and "'" not in stem and self._is_known(stem)
