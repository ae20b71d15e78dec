"""Detects English negations. They are the easiest way to reverse a meaning, so writers overuse them for some labels."""

from collections.abc import Iterable

WORDS = ("not", "no", "never", "nothing", "nobody", "none", "nowhere", "neither", "nor", "cannot")
VERBS = ("ai", "are", "ca", "could", "did", "do", "does", "had", "has", "have", "is", "should", "was", "were", "wo")
NEGATIONS = (*WORDS, *(f"{verb}n't" for verb in (*VERBS, "would")))


def is_negated(tokens: Iterable[str]) -> bool:
    """Returns whether any of the lower-case tokens is an English negation."""
    return any(token in WORDS or token.endswith("n't") for token in tokens)
