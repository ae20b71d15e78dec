"""The one interface of a writer. The generator, the gate, the metrics and the audit use nothing else."""

from collections import Counter
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordpin.constraints.base import Constraints, Scope
from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary


class Draft(NamedTuple):
    text: str
    tokens: list[str]  # in small letters
    score: float  # higher is better, among the drafts of one round
    labels: dict[str, float]  # the probability of each value that was asked for
    first_pin: tuple[int, str] | None  # its place and token


@dataclass
class Tally:
    """What became of a request's drafts, which explains a shortfall."""

    faults: Counter[str]
    drafted: int = 0


class Drafting(Protocol):
    """A writer at work on one request."""

    tally: Tally
    kept: int  # of a round's drafts, at most

    def round(self) -> list[Draft]:
        """New drafts. They depend on the request, the seed and the number of earlier rounds alone."""


class CorpusProfile(NamedTuple):
    """What a writer remembers of its training text, from which the drift of new data is measured."""

    word_counts: dict[str, int]
    length_counts: dict[int, int]

    @classmethod
    def of(cls, vocabulary: Vocabulary, length_counts: Ints) -> Self:
        words = dict(zip(vocabulary.words, vocabulary.counts, strict=True))
        return cls(words, dict(enumerate(length_counts.tolist())))


class Writer(Protocol):
    scored_at_most: ClassVar[int | None]  # texts that `bits` should be given, where it is slow

    @property
    def scope(self) -> Scope: ...

    @property
    def profile(self) -> CorpusProfile: ...

    def check(self, constraints: Constraints) -> list[str]:
        """Refuses, with a UserError, what this writer cannot write. Returns warnings."""

    def draft(self, constraints: Constraints, seed: int) -> Drafting:
        """Drafts should meet the constraints, but need not: the generator checks them."""

    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        """What each whole text costs, its end and the spelling of unknown words included."""

    def classify(self, texts: list[str], attribute: str) -> NDArray[np.float64]:
        """The probability of each of the attribute's values, [texts, values]."""
