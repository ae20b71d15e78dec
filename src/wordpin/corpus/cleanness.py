"""Scores how far a sentence is from being whole and plain. The cleanest are trained on and shown as examples."""

from collections.abc import Sequence

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.text.marks import END_MARKS
from wordpin.text.repairs import is_address
from wordpin.text.spelling import UNKNOWN

BEST_LENGTHS = range(7, 17)
FRAGMENT_OPENERS = {"and", "but", "or", "so", "which", "also", "not", "just", "plus", "because", "especially", "like"}
# A sentence with one of these subjects or finite verbs probably has a whole clause.
CLAUSE_WORDS = {
    "i",
    "you",
    "he",
    "she",
    "it",
    "we",
    "they",
    "is",
    "are",
    "was",
    "were",
    "has",
    "have",
    "had",
    "does",
    "do",
    "did",
    "can",
    "will",
    "would",
    "could",
    "should",
}


def names_in(tokens: Sequence[str]) -> list[str]:
    """Returns the capitalised words after the first, other than "I"."""
    return [token for token in tokens[1:] if token[0].isupper() and token[:2] not in ("I", "I'")]


def example_penalty(tokens: Sequence[str], vocabulary: Vocabulary) -> int:
    """Scores how poor a sentence is as an example for a writer: its blemishes, plus one if it has a name."""
    return fault_score(tokens, vocabulary) + bool(names_in(tokens))


def fault_score(tokens: Sequence[str], vocabulary: Vocabulary) -> int:
    """Returns a weighted count of the signs of a fragment, a typing mistake or clutter.

    A model learns such faults as readily as it learns a style.
    """
    first, inner = tokens[0], tokens[1:-1]
    return sum(
        [
            2 * (tokens[-1] not in END_MARKS),
            2 * (first.islower() or "i" in tokens),
            first.lower() in FRAGMENT_OPENERS,
            len(tokens) not in BEST_LENGTHS,
            CLAUSE_WORDS.isdisjoint(token.lower().partition("'")[0] for token in tokens),
            2 * any(not (token == "," or token[0].isalpha() or token[0] == "'" != token) for token in inner),
            any(token.lower() not in vocabulary.ids for token in tokens),
            any(token.isupper() and len(token) > 1 for token in tokens),
            len(names_in(tokens[:-1])) > 1,
            inner.count(",") > 1,
            5 * any(token == UNKNOWN or is_address(token) for token in tokens),
        ]
    )
