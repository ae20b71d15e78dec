"""The one interface of a writer. The generator, the gate, the metrics and the audit use nothing else."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordpin.constraints.base import Constraints, Scope
from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.hub.files import ModelFiles
from wordpin.sampling.settings import WritingSettings
from wordpin.training.settings import Device
from wordpin.writers.rules import SearchRules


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

    @property
    def rules(self) -> SearchRules: ...

    @property
    def base(self) -> ModelFiles | None:
        """The pretrained model that it was tuned from."""

    @property
    def device_name(self) -> str:
        """Of the GPU that it writes on, or "none"."""

    def check(self, constraints: Constraints) -> list[str]:
        """Refuses, with a UserError, what this writer cannot write. Returns warnings."""

    def draft(self, constraints: Constraints, seed: int) -> Drafting:
        """Drafts should meet the constraints, but need not: the generator checks them."""

    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        """What each whole text costs, its end and the spelling of unknown words included."""

    def reference_bits(self, texts: list[str]) -> NDArray[np.float64]:
        """The same, for the model that its entry in the registry names as its reference."""

    def classify(self, texts: list[str], attribute: str) -> NDArray[np.float64]:
        """The probability of each of the attribute's values, [texts, values]."""


@dataclass(frozen=True, kw_only=True)
class Stored:
    """What a writer is loaded from: a bundle's folder, and what its manifest says."""

    folder: Path
    files: dict[str, str]  # SHA-256, by path in the folder
    scope: Scope
    end_marks: list[int]
    writing: WritingSettings
    parameters: dict[str, Any]
    rules: dict[str, Any]
    base: dict[str, Any]
    device: Device


def copy_model(source: Path, to: Path) -> None:
    """Into a bundle, as plain files and without the curves of its training."""
    shutil.copytree(source, to, ignore=shutil.ignore_patterns("history.json"), copy_function=shutil.copyfile)
