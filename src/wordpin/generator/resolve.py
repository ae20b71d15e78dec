"""Turns a request into constraints for one model, or refuses it with the reason why it cannot be met."""

import difflib
import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.errors import UserError
from wordpin.generator.request import Request
from wordpin.text.detokenise import tokenise
from wordpin.text.spelling import fold
from wordpin.writers.gru.encoded import Constraints, Phrase, Pin
from wordpin.writers.gru.layout import Layouts
from wordpin.writers.gru.search import Author

BAN_SEPARATOR = re.compile(r"\||(?<=[^\d\s]),|(?<=\d),(?!\d)")  # but not in "1,000", nor a comma by itself
SPARE_TOKENS = 4  # beyond the pinned words, where a request names no length


def resolve(request: Request, author: Author, attributes: dict[str, list[str]]) -> Constraints:
    vocabulary = author.vocabulary
    labels = _labels(request.labels, attributes)
    banned = frozenset(
        _known_phrases((option for text in request.ban for option in BAN_SEPARATOR.split(text)), vocabulary)
    )
    constraints = Constraints(shortest=1, longest=1, labels=labels, banned=banned, allow_copies=request.allow_copies)
    named = {_pin(text, position, vocabulary, constraints): text for text, position in request.words}
    _refuse_clashes(named)
    shortest, longest = _lengths(request.length, named, author)
    constraints = replace(
        constraints,
        pins=tuple(sorted(named, key=lambda pin: (pin.position or 0, pin.options))),
        shortest=shortest,
        longest=longest,
        allowed=None if request.allow is None else _allowed(request.allow, vocabulary),
    )
    if not Layouts(constraints, author.statistics, []).lengths:
        banned_too = " without forming a banned phrase" * any(len(phrase) > 1 for phrase in banned)
        raise UserError(f"The words do not fit together in a sentence of at most {longest} tokens{banned_too}.")
    if not (author.permitted(constraints) & author.is_word).any():
        raise UserError("No word is left to write with: every allowed word is banned or unknown to the model.")
    return constraints


def _tokens(text: str, vocabulary: Vocabulary) -> list[str]:
    for token in RESERVED:
        if token in text.lower():
            raise UserError(f"{token} is a reserved token, which no sentence holds.")
    return tokenise(text, vocabulary.ids)


def _known_phrases(texts: Iterable[str], vocabulary: Vocabulary) -> Iterable[Phrase]:
    """One with an unknown word can never be written, so it needs no ban."""
    for text in texts:
        tokens = _tokens(text, vocabulary)
        if tokens and all(token in vocabulary.ids for token in tokens):
            yield tuple(vocabulary.encode(tokens))


def _allowed(texts: Iterable[str], vocabulary: Vocabulary) -> frozenset[int]:
    tokens = (token for text in texts for token in tokenise(re.sub(r"[|;]", " ", text), vocabulary.ids))
    return frozenset(vocabulary.encode(tokens)).difference(range(len(RESERVED)))


def _pin(text: str, position: int | None, vocabulary: Vocabulary, constraints: Constraints) -> Pin:
    options = set()
    for option in text.split("|"):
        if not (tokens := _tokens(option, vocabulary)):
            raise UserError(f"A word is empty: {text!r}.")
        for token in tokens:
            if token not in vocabulary.ids:
                raise UserError(f"{token!r} is not in the model's vocabulary. {_nearest(token, vocabulary)}")
        options.add(tuple(vocabulary.encode(tokens)))
    if not (usable := sorted(option for option in options if not constraints.holds_banned(option))):
        raise UserError(f"{text!r} is both pinned and banned.")
    return Pin(tuple(usable), position)


def _nearest(token: str, vocabulary: Vocabulary) -> str:
    words = vocabulary.words[len(RESERVED) :]
    near = difflib.get_close_matches(token, words, 5, 0.7) or difflib.get_close_matches(token, words, 3, 0.3)
    return f"Nearest known words: {', '.join(near)}." if near else "No known word is like it."


def _refuse_clashes(named: dict[Pin, str]) -> None:
    for first, second in itertools.combinations([pin for pin in named if pin.position], 2):
        shared = []
        for one, other in itertools.product(first.options, second.options):
            cells = dict(enumerate(one, first.position or 0))
            shared.append([at for at, word in enumerate(other, second.position or 0) if cells.get(at, word) != word])
        if all(shared):
            raise UserError(f"{named[first]!r} and {named[second]!r} both need position {shared[0][0]}.")


def _lengths(wanted: tuple[int, int] | None, named: dict[Pin, str], author: Author) -> tuple[int, int]:
    lowest, highest = author.length_limits
    sizes = {pin: min(map(len, pin.options)) for pin in named}
    ends = {pin: pin.position + size - 1 for pin, size in sizes.items() if pin.position}
    if wanted is None:
        roomy = max([sum(sizes.values()), *ends.values()]) + SPARE_TOKENS
        longest = min(max(author.settings.longest, roomy, lowest), highest)
        shortest = max(min(max(author.settings.shortest, sum(sizes.values()) * 2 + 2), longest - 2), lowest)
    else:
        shortest, longest = max(wanted[0], lowest), min(wanted[1], highest)
        if shortest > longest:
            asked = " to ".join(map(str, dict.fromkeys(wanted)))
            raise UserError(f"This model writes sentences of {lowest} to {highest} tokens, not {asked}.")
    for pin, end in ends.items():
        if end > longest:
            limit = "the length is" if wanted else "this model's sentences have"
            raise UserError(f"{named[pin]!r} needs position {end}, but {limit} at most {longest} tokens.")
    return shortest, longest


def _labels(wanted: dict[str, str], attributes: dict[str, list[str]]) -> dict[str, int]:
    names = {fold(name): name for name in attributes}
    labels: dict[str, int] = {}
    for given, value in wanted.items():
        if fold(given) not in names:
            has = f"It has: {', '.join(attributes)}." if attributes else "Its corpus has no labels."
            raise UserError(f"This model has no attribute {given!r}. {has}")
        values = attributes[name := names[fold(given)]]
        if fold(value) not in values:
            raise UserError(f"{value!r} is not a value of {name}. Its values: {', '.join(values)}.")
        if labels.setdefault(name, values.index(fold(value))) != values.index(fold(value)):
            raise UserError(f"{name} is given two values.")
    return dict(sorted(labels.items()))
