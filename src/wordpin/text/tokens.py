"""Tokenises a single string exactly as the corpus was tokenised. Requests and finished sentences both use it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import regex

from wordpin.text import repairs, rules
from wordpin.text.detokenise import detokenise
from wordpin.text.marks import is_balanced, is_word
from wordpin.text.spelling import PLAIN_SPELLING, UNKNOWN

T = TypeVar("T")
Phrase = tuple[str, ...]
CLEANING = [rule for rule in rules.CLEANING if rule != rules.TREEBANK_WORDS]
OPENING_MARKS, CLOSING_MARKS = "([{\"'“‘«¿¡", ")]}\"'”’».,;:!?…"


@dataclass(frozen=True)
class Tokeniser:
    split_contractions: bool = False
    language: str = "en"
    version: int = rules.TOKENS_VERSION
    whole: tuple[str, ...] = ()  # These pinned words, such as "C++", are kept as one token each.

    @property
    def plain(self) -> "Tokeniser":
        """This is the same tokeniser without its `whole` words, which is how the corpus was read."""
        return replace(self, whole=())

    def keeping(self, typed: Iterable[str]) -> "Tokeniser":
        """Returns a tokeniser that keeps a typed word as one token, if splitting and joining would change it."""
        words = (word for text in typed for word in rules.plain_characters(text).split())
        cores = (_strip_punctuation(word) for word in words if not self._round_trips(word))
        whole = {core for core in cores if is_word(core) and is_balanced(core) and not self._round_trips(core)}
        return replace(self, whole=tuple(sorted(whole, key=lambda word: (-len(word), word))))

    def _round_trips(self, word: str) -> bool:
        """Returns whether tokenising and then detokenising gives the word back as it was typed."""
        plain, tokens = _replace(word, PLAIN_SPELLING), self.cased(word)
        if plain.split() != [plain] or "--" in tokens or UNKNOWN in tokens:  # It is a dash or a placeholder.
            return True
        return detokenise(["x", *tokens, "x"], inside=True).lower() == f"x {plain} x".lower()

    def cased(self, text: str) -> list[str]:
        """Returns the tokens of the text in their original case."""
        if self.whole:
            pattern = rf"(?i)(?<!\w)({'|'.join(map(re.escape, self.whole))})(?![\w+#])"
            parts = enumerate(re.split(pattern, rules.plain_characters(text)))  # Every second part is a match.
            return [token for at, part in parts for token in ([part] if at % 2 else self.plain.cased(part))]
        # This shortcut serves most entries of a word list.
        if text.isascii() and text.isalpha() and not text.isupper():
            return [text]
        text, is_version_2 = rules.plain_characters(text), self.version > 1
        if is_version_2 and re.search(repairs.SIGNS, text):
            text = repairs.repaired(text).replace(repairs.BREAK, "\n")
        text = _apply(_replace(_apply(text, rules.TREEBANK_QUOTES), PLAIN_SPELLING), CLEANING)
        text = _apply(text, rules.later_rules(self.language)) if is_version_2 else text
        found = _compiled(rules.TOKEN_V2 if is_version_2 else rules.TOKEN).findall(text)
        tokens = _replace(" ".join(found), rules.READABLE)
        tokens = _apply(tokens, rules.elisions(self.language)) if self.version > 2 else tokens
        return (_apply(tokens, rules.CONTRACTIONS) if self.split_contractions else tokens).split()

    def __call__(self, text: str) -> list[str]:
        return [token.lower() for token in self.cased(text)]


def _strip_punctuation(word: str) -> str:
    """Strips the punctuation around a word. The brackets of "(s)he" and "f(x)" stay, and so does a final apostrophe."""
    start = len(word) - len(word.lstrip(OPENING_MARKS))
    end = max(len(word.rstrip(CLOSING_MARKS)), start)
    if word[end : end + 1] == "'" and "'" not in word[:start]:
        end += 1
    choices = word[start:end], word[start : end + 1], word[max(start - 1, 0) : end]
    return next(filter(is_balanced, choices), choices[0])


def lowered(tokens: Iterable[str]) -> Phrase:
    return tuple(map(str.lower, tokens))


def phrases(tokens: Sequence[T], size: int) -> Iterator[tuple[T, ...]]:
    """Yields every run of `size` consecutive tokens."""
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
    """Compiles a rule, translating the ASCII word boundary and the end of text from polars' dialect."""
    boundary = r"(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))"
    return regex.compile(pattern.replace(rules.EDGE, boundary).replace("$", r"\Z"), regex.VERSION1)


@cache
def _template(replacement: str) -> str:
    return re.sub(r"\$\{(\d)\}", r"\\g<\1>", replacement)
