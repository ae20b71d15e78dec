"""Reads a request as version 1 did, so that its receipts replay. New requests never come here.

Its tokeniser let the vocabulary decide what stays whole. It merged equal pins, dropped bans on unknown words, and
let a pin stand although a part of it was banned. Its writer ignored capitals, and left "a" and "an" to chance.
"""

import re
import unicodedata
from collections.abc import Container, Mapping
from typing import Any

from wordpin.constraints.allow import Allow
from wordpin.constraints.ban import JOINT, SEPARATOR, Ban
from wordpin.constraints.base import Constraints
from wordpin.constraints.brief import Pin
from wordpin.constraints.count import Count
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.constraints.novelty import Novelty
from wordpin.constraints.words import Words
from wordpin.text.lexicon import Lexicon
from wordpin.text.spelling import CLITICS, PLAIN_SPELLING
from wordpin.text.tokens import phrases
from wordpin.writers.base import Writer

ODD_SPELLING = re.compile("|".join(map(re.escape, PLAIN_SPELLING)))
CONTRACTION = re.compile(rf"(.+?)({CLITICS})")
SPLIT_CONTRACTION = re.compile(rf"(?<=\w) ({CLITICS})(?![\w'])")


class _Ban(Ban):
    def permits(self, token: str) -> bool:
        return self._words.isdisjoint([token, *JOINT.split(token)])


def parse(values: Mapping[str, Any], writer: Writer) -> Constraints:
    known, constraints = writer.profile.word_counts, Constraints(writer.scope, version=1)
    entries = (_tokenise(entry, known) for text in values.get("ban", ()) for entry in SEPARATOR.split(text))
    banned = frozenset(tuple(tokens) for tokens in entries if tokens and all(token in known for token in tokens))
    pins = {}
    for text, position in values.get("words", ()):
        options = {tuple(tokens) for option in text.split("|") if (tokens := _tokenise(option, known))}
        usable = tuple(sorted(o for o in options if not any(phrase in phrases(o, len(phrase)) for phrase in banned)))
        pins[usable, position] = Pin(text, usable or ((text,),), position, min(map(len, usable), default=1))
    listed = (token for text in values.get("allow", ()) for token in _tokenise(re.sub("[|;]", " ", text), known))
    for kind in (Count, Inflect, Labels, Novelty):
        constraints.add(kind.parse(values.get(kind.key), constraints))
    constraints.add(_Ban(banned), Ban)
    constraints.add(Words(tuple(pins.values()), constraints.brief.unit))
    constraints.add(Allow(Lexicon(frozenset(listed)) if "allow" in values else None, Lexicon(())))
    constraints.add(Length.parse(values.get("length"), constraints))
    return constraints


def _tokenise(text: str, known: Container[str]) -> list[str]:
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
