"""Tokenises one string as the corpus was tokenised. Requests and finished sentences are both read through it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import regex

from wordpin.text import repairs, rules
from wordpin.text.spelling import PLAIN_SPELLING

T = TypeVar("T")
Phrase = tuple[str, ...]
CLEANING = [rule for rule in rules.CLEANING if rule != rules.TREEBANK_WORDS]


@dataclass(frozen=True)
class Tokeniser:
    split_contractions: bool = False
    language: str = "en"
    version: int = rules.TOKENS_VERSION

    def cased(self, text: str) -> list[str]:
        if text.isascii() and text.isalpha() and not text.isupper():  # most entries of a long word list
            return [text]
        text, is_later = rules.plain_characters(text), self.version > 1
        if is_later and re.search(repairs.SIGNS, text):
            text = repairs.repaired(text).replace(repairs.BREAK, "\n")
        text = _apply(_replace(_apply(text, rules.TREEBANK_QUOTES), PLAIN_SPELLING), CLEANING)
        text = _apply(text, rules.later_rules(self.language)) if is_later else text
        found = _compiled(rules.LATER_TOKEN if is_later else rules.TOKEN).findall(text)
        tokens = _replace(" ".join(found), rules.READABLE)
        return (_apply(tokens, rules.CONTRACTIONS) if self.split_contractions else tokens).split()

    def __call__(self, text: str) -> list[str]:
        return [token.lower() for token in self.cased(text)]


def phrases(tokens: Sequence[T], size: int) -> Iterator[tuple[T, ...]]:
    """Every run of `size` tokens."""
    return zip(*(tokens[start:] for start in range(size)), strict=False)


def _apply(text: str, table: rules.Rules) -> str:
    for pattern, replacement in table:
        text = _compiled(pattern).sub(_template(replacement), text)
    return text


def _replace(text: str, replacements: Mapping[str, str]) -> str:
    return _any_of(*replacements).sub(lambda found: replacements[found[0]], text)


@cache
def _any_of(*texts: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, texts)))


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """The rules are in polars' dialect, which differs in its ASCII word boundary and its end of text."""
    boundary = r"(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))"
    return regex.compile(pattern.replace(rules.EDGE, boundary).replace("$", r"\Z"), regex.VERSION1)


@cache
def _template(replacement: str) -> str:
    return re.sub(r"\$\{(\d)\}", r"\\g<\1>", replacement)
