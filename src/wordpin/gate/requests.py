"""The requests that both models answer. They come from the champion alone, so new data cannot choose them."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

from wordpin.corpus.vocabulary import content_words
from wordpin.generator.bundle import Bundle

SENTENCES = 4  # for each request
LENGTHS = range(6, 16)


def requests_for(champion: Bundle, held_out: list[list[str]], count: int) -> list[dict[str, Any]]:
    """`count` take turns at a word, a word in its place and two words. Half as many ask for each attribute's values."""
    sources = itertools.cycle(list(_sources(champion, held_out)))
    requests: list[dict[str, Any]] = []
    for turn, (places, length) in zip(range(count), sources, strict=False):
        first, place = next(iter(places.items()))
        kinds: list[dict[str, Any]] = [
            {"words": [first]},
            {"words": {first: place}, "length": length},
            {"words": list(places)[:2], "length": length},
        ]
        requests.append(kinds[turn % len(kinds)])
    for attribute, values in champion.manifest.attributes.items():
        for value, (places, _) in zip(itertools.islice(itertools.cycle(values), count // 2), sources, strict=False):
            requests.append({"words": list(places)[:1], "labels": {attribute: value}})
    return [request | {"n": SENTENCES, "seed": seed} for seed, request in enumerate(requests)]


def _sources(champion: Bundle, held_out: list[list[str]]) -> Iterator[tuple[dict[str, int], int]]:
    """Of a real sentence, which shows that the request can be met: its content words' positions, and its length."""
    counts, draw = champion.writer.profile.word_counts, random.Random(0)
    words = content_words(counts)
    # The rarest half of all words may drop out of the next vocabulary by chance.
    content = set(words[: len(words) - (sum(map(str.isalpha, counts)) - 1) // 2])
    shortest, longest = champion.manifest.lengths
    fitting = [tokens for tokens in held_out if shortest <= len(tokens) <= longest]
    pool = [tokens for tokens in fitting if len(tokens) in LENGTHS] or fitting
    for tokens in draw.sample(pool, len(pool)):
        if places := [(word, at) for at, word in enumerate(map(str.lower, tokens), start=1) if word in content]:
            yield dict(draw.sample(places, len(places))), len(tokens)
