"""A request's constraints in the vocabulary's indices, which is how the word-level writer drafts."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordpin.constraints import words
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Constraints
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.errors import UserError
from wordpin.text import marks
from wordpin.text.tokens import phrases

Phrase = tuple[int, ...]


@dataclass(frozen=True)
class Pin:
    """Its repr seeds a request's random numbers, so its name and fields must stay."""

    options: tuple[Phrase, ...]  # any one will do
    position: int | None = None  # of its first token, from 1


@dataclass(frozen=True, kw_only=True)
class Encoded:
    source: Constraints
    pins: tuple[Pin, ...]
    shortest: int
    longest: int
    labels: dict[str, int]
    banned: frozenset[Phrase]
    permitted: NDArray[np.bool_]  # the tokens that may be written inside a sentence

    def holds_banned(self, words: Sequence[int]) -> bool:
        return any(phrase in self.banned for size in set(map(len, self.banned)) for phrase in phrases(words, size))


def encode(constraints: Constraints, vocabulary: Vocabulary) -> Encoded:
    pins = [_pin(pin, vocabulary) for pin in constraints[words.Words].pins]
    permitted = vocabulary.is_word.copy()
    permitted[vocabulary.known([*marks.INNER_MARKS, *marks.partners(constraints[words.Words].tokens)])] = True
    if mask := constraints.mask:
        permitted &= list(map(mask, vocabulary.words))
    if not (permitted & vocabulary.is_word).any():
        raise UserError("No word is left to write with: every allowed word is banned or unknown to the model.")
    attributes, known = constraints.scope.attributes, vocabulary.ids.__contains__
    return Encoded(
        source=constraints,
        pins=tuple(sorted(pins, key=lambda pin: (pin.position or 0, pin.options))),
        shortest=constraints[Length].shortest,
        longest=constraints[Length].longest,
        labels={name: attributes[name].index(value) for name, value in constraints[Labels].values.items()},
        banned=frozenset(tuple(vocabulary.encode(p)) for p in constraints[Ban].phrases if all(map(known, p))),
        permitted=permitted,
    )


def _pin(pin: words.Pin, vocabulary: Vocabulary) -> Pin:
    for token in (token for option in pin.options for token in option if token not in vocabulary.ids):
        raise UserError(f"{token!r} is not in the model's vocabulary. {_nearest(token, vocabulary)}")
    return Pin(tuple(sorted(tuple(vocabulary.encode(option)) for option in pin.options)), pin.position)


def _nearest(token: str, vocabulary: Vocabulary) -> str:
    known = vocabulary.words[len(RESERVED) :]
    near = difflib.get_close_matches(token, known, 5, 0.7) or difflib.get_close_matches(token, known, 3, 0.3)
    return f"Nearest known words: {', '.join(near)}." if near else "No known word is like it."
