"""Builds the requests that both models answer. They come from the champion alone, so new data cannot choose them.

Each request is chosen by a hash of its source sentence. So most requests stay the same when the corpus grows, and their
answers can be reused.
"""

import hashlib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from wordpin.corpus.vocabulary import content_words
from wordpin.generation.bundle import Bundle

SENTENCES = 4  # for each request
EFFORT = "quick"  # more drafts and the critic's repairs would be slow, and would hide differences
LENGTHS = range(6, 16)

RequestJson = dict[str, Any]


class RequestSource(NamedTuple):
    """A real sentence that a request is made from, which proves that the request can be met."""

    text: str
    places: dict[str, int]  # the position of each content word, from 1
    length: int


def requests_for(champion: Bundle, held_out: list[list[str]], count: int) -> list[RequestJson]:
    """Returns `count` requests for a word, a word at a position or two words, and half as many for each attribute.

    The kinds are interleaved, so any prefix of the list has them in about the same proportions.
    """
    # Each entry is a kind, its labels, its number of requests, and its offset in the interleaving.
    kinds: list[tuple[str, dict[str, str], int, float]] = [
        (kind, {}, len(range(index, count, 3)), 0.5) for index, kind in enumerate(("word", "place", "two"))
    ]
    for attribute, values in champion.manifest.attributes.items():
        for index, value in enumerate(values):
            wanted = len(range(index, count // 2, len(values)))
            kinds.append(("word", {attribute: value}, wanted, (index + 0.5) / min(len(values), count // 2)))
    sources, spread = list(_sources(champion, held_out)), []
    for kind, labels, wanted, offset in kinds:
        ordered = sorted(sources, key=lambda source: _hash(kind, labels, source.text))
        for index, source in enumerate(itertools.islice(itertools.cycle(ordered), wanted)):
            seed = _hash(kind, labels, source.text, index // len(ordered))
            request = _request_from(kind, source) | ({"labels": labels} if labels else {})
            spread.append(((index + offset) / wanted, request | {"n": SENTENCES, "effort": EFFORT, "seed": seed}))
    return [request for _, request in sorted(spread, key=lambda pair: pair[0])]


def _request_from(kind: str, source: RequestSource) -> RequestJson:
    words = sorted(source.places, key=lambda word: _hash(word, source.text))
    if kind == "word":
        return {"words": words[:1]}
    return {"words": {words[0]: source.places[words[0]]} if kind == "place" else words[:2], "length": source.length}


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=3).digest())


def _sources(champion: Bundle, held_out: list[list[str]]) -> Iterator[RequestSource]:
    counts = champion.writer.profile.word_counts
    words = content_words(counts)
    # The rarest half of all words may drop out of the next vocabulary by chance.
    content = set(words[: len(words) - (sum(map(str.isalpha, counts)) - 1) // 2])
    shortest, longest = champion.manifest.lengths
    fitting = [tokens for tokens in held_out if shortest <= len(tokens) <= longest]
    for tokens in [tokens for tokens in fitting if len(tokens) in LENGTHS] or fitting:
        if places := {word: at for at, word in enumerate(map(str.lower, tokens), start=1) if word in content}:
            yield RequestSource(" ".join(tokens), places, len(tokens))
