"""From what a person types to tokens, and from tokens to what a person writes."""

import re
import unicodedata
from collections.abc import Container, Sequence

from wordpin.text.spelling import CLITICS, PLAIN_SPELLING
from wordpin.writers.gru.marks import END_MARKS, PAIRS

ODD_SPELLING = re.compile("|".join(map(re.escape, PLAIN_SPELLING)))
CONTRACTION = re.compile(rf"(.+?)({CLITICS})")
SPLIT_CONTRACTION = re.compile(rf"(?<=\w) ({CLITICS})(?![\w'])")
CLITIC = re.compile(CLITICS)
QUOTES = "'", '"'
NO_SPACE_BEFORE = {*END_MARKS, *PAIRS.values(), *",;:%/'，、،", "..."}
NO_SPACE_AFTER = {*PAIRS, *"$£€#/"}


def tokenise(text: str, known: Container[str]) -> list[str]:
    """The corpus's tokens for a word or phrase. The vocabulary decides what stays whole, as "mr." does."""
    plain = ODD_SPELLING.sub(lambda odd: PLAIN_SPELLING[odd[0]], unicodedata.normalize("NFC", text))
    return [token for chunk in SPLIT_CONTRACTION.sub(r"\1", plain.lower()).split() for token in _parted(chunk, known)]


def _parted(chunk: str, known: Container[str]) -> list[str]:
    if chunk in known or len(chunk) == 1:
        return [chunk]
    for mark in ("...", "--", chunk[-1]):
        if chunk.endswith(mark) and chunk != mark and _is_mark(mark):
            return [*_parted(chunk.removesuffix(mark), known), mark]
    if _is_mark(chunk[0]):
        return [chunk[0], *_parted(chunk[1:], known)]
    if (parts := CONTRACTION.fullmatch(chunk)) and parts[2] in known:
        return [*_parted(parts[1], known), parts[2]]
    pieces = [piece for piece in re.split(r"(/|,(?!\d))", chunk) if piece]
    return pieces if len(pieces) == 1 else [token for piece in pieces for token in _parted(piece, known)]


def _is_mark(text: str) -> bool:
    return unicodedata.category(text[0])[0] in "PS"


def detokenise(written: Sequence[str]) -> str:
    """Takes tokens in their usual case."""
    text, glued, starts_sentence, open_quotes = "", True, True, set[str]()
    for token, after in zip(written, [*written[1:], ""], strict=True):
        opens, closes = token in NO_SPACE_AFTER, token in NO_SPACE_BEFORE or bool(CLITIC.fullmatch(token))
        if token in QUOTES:
            # A lone apostrophe ends "actors'", and begins "'80s".
            is_possessive = token == "'" and text.endswith("s") and not after[:1].isdigit() and written.count("'") % 2
            closes = token in open_quotes or bool(is_possessive)
            opens = not closes
            (open_quotes.add if opens else open_quotes.discard)(token)
        if token == "." and text.endswith("."):  # an abbreviation's dot also ends the sentence
            continue
        is_word = any(map(str.isalnum, token))
        if (starts_sentence and token.islower()) or token == "i" or token.startswith("i'"):
            token = token[0].title() + token[1:]
        text += ("" if glued or closes else " ") + ("—" if token == "--" else token)
        glued, starts_sentence = opens, token in END_MARKS or (starts_sentence and not is_word)
    return text
