"""A slow, direct BLEU-4 that the fast versions are compared with, and a strategy for sentences to try them on."""

import math
from collections import Counter

from hypothesis import strategies as st

TEXTS = st.lists(st.lists(st.integers(3, 4), min_size=1, max_size=9), min_size=1, max_size=6)


def plain_bleu(words, references):
    def grams(sentence, n):
        return Counter(zip(*(sentence[start:] for start in range(n)), strict=False))

    precisions = []
    for n in range(1, 5):
        allowed = Counter()
        for reference in references:
            allowed |= grams(reference, n)
        precisions.append((grams(words, n) & allowed).total() / max(grams(words, n).total(), 1))
    return math.prod(precisions) ** 0.25
