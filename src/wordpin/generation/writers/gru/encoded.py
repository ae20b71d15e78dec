"""Translates a request's constraints into vocabulary ids, which the word-level writer works with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.errors import UserError
from wordpin.generation.constraints.base import Constraints
from wordpin.generation.constraints.decoding_plan import Pin
from wordpin.text import marks
from wordpin.text.forms import nearest_words
from wordpin.text.tokens import Tokeniser, phrases

TokenIds = tuple[int, ...]


@dataclass(frozen=True)
class EncodedPin:
    """A pinned word or phrase as token ids."""

    options: tuple[TokenIds, ...]  # any one will do
    position: int | None = None  # of its first token, from 1

    def __repr__(self) -> str:
        """This text seeds a request's random numbers. It is spelt out so that no renaming changes the sentences."""
        return f"Pin(options={self.options!r}, position={self.position!r})"


@dataclass(frozen=True, kw_only=True)
class Encoded:
    source: Constraints
    pins: tuple[EncodedPin, ...]
    shortest: int
    longest: int
    labels: dict[str, int]
    banned: frozenset[TokenIds]
    permitted: NDArray[np.bool_]  # the tokens that may be written inside a sentence

    def holds_banned(self, ids: Sequence[int]) -> bool:
        return any(phrase in self.banned for size in set(map(len, self.banned)) for phrase in phrases(ids, size))


def encode(constraints: Constraints, vocabulary: Vocabulary, ends_in_marks: bool) -> Encoded:
    """Returns the constraints as token ids. Raises UserError if a pin is unknown or no word is permitted."""
    plan = constraints.plan
    count, asked = plan.unit, [_in_parts(pin, constraints.info.tokeniser) for pin in plan.pins]
    # Layouts count tokens. Where a request counts words, the only marks are pinned ones and the last.
    pinned_marks = [
        (pin.position, len(pin.options[0]) - count.size(whole.options[0]))
        for pin, whole in zip(asked, plan.pins, strict=True)
    ]
    pins = [_pin(pin, sum(n for at, n in pinned_marks if at and at < (pin.position or 0)), vocabulary) for pin in asked]
    has_end = any(pin.options[0][-1] in marks.END_MARKS for pin in asked)
    extra = sum(n for _, n in pinned_marks) + (ends_in_marks and not count.counts_marks and not has_end)
    permitted = vocabulary.is_word & ~vocabulary.is_address
    inner = marks.INNER_MARKS if count.counts_marks else ()
    permitted[vocabulary.known([*inner, *marks.partners(plan.pinned_tokens)])] = True
    if mask := constraints.mask:
        permitted &= list(map(mask, vocabulary.words))
    if not (permitted & vocabulary.is_word).any():
        raise UserError("No word is left to write with: every allowed word is banned or unknown to the model.")
    attributes, known = constraints.info.attributes, vocabulary.ids.__contains__
    return Encoded(
        source=constraints,
        pins=tuple(sorted(pins, key=lambda pin: (pin.position or 0, pin.options))),
        shortest=plan.shortest + extra,
        longest=min(plan.longest + extra, constraints.info.length_limits[1]),
        labels={name: attributes[name].index(value) for name, value in plan.labels.items()},
        banned=frozenset(tuple(vocabulary.encode(p)) for p in plan.banned if all(map(known, p))),
        permitted=permitted,
    )


def _in_parts(pin: Pin, tokeniser: Tokeniser) -> Pin:
    """Splits a pin such as "A+", which is one token in the request, into the tokens that the vocabulary has."""
    parts = {word.lower(): tokeniser.plain(word) for word in tokeniser.whole}
    options = tuple(tuple(part for token in option for part in parts.get(token, [token])) for option in pin.options)
    return replace(pin, options=options)


def _pin(pin: Pin, shift: int, vocabulary: Vocabulary) -> EncodedPin:
    """Encodes a pin and shifts its position. Alternatives with unknown words are skipped, unless all have one."""
    if not (known := [option for option in pin.options if all(token in vocabulary.ids for token in option)]):
        word = next(token for token in pin.options[0] if token not in vocabulary.ids)
        raise UserError(
            f"{word!r} is not in the model's vocabulary. {nearest_words(word, vocabulary.words[len(RESERVED) :])} "
            "This writer knows only the words that its corpus has vocabulary.min_count times. "
            "Lower that, or set generator.writer to pretrained, which writes any word."
        )
    return EncodedPin(
        tuple(sorted(tuple(vocabulary.encode(option)) for option in known)), pin.position and pin.position + shift
    )
