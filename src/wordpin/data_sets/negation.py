"""Negation is the cheapest way to turn a sentence's meaning round, so a writer overuses it for some labels."""

from collections.abc import Iterable

WORDS = ("not", "no", "never", "nothing", "nobody", "none", "nowhere", "neither", "nor", "cannot")
VERBS = ("ai", "are", "ca", "could", "did", "do", "does", "had", "has", "have", "is", "should", "was", "were", "wo")
NEGATIONS = (*WORDS, *(f"{verb}n't" for verb in (*VERBS, "would")))


def is_negated(tokens: Iterable[str]) -> bool:
    """Of English tokens in small letters."""
    return any(token in WORDS or token.endswith("n't") for token in tokens)
