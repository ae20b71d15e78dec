"""The one interface of a writer. The generator, the gate, the metrics and the audit use nothing else."""

import difflib
import hashlib
import shutil
from collections import Counter
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.generation.constraints.base import Constraints, ModelInfo
from wordpin.generation.writers.rules import SearchRules
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.base import Next, Query, Runtime
from wordpin.models.sampling.settings import WritingSettings
from wordpin.models.training.settings import Device
from wordpin.text import forms

T = TypeVar("T")
# Work that the search loop advances. It yields each query for the runtime, and is sent the answer.
# It yields None between rounds, PAUSE where it only lets others have a turn, and a future that it must wait for.
PAUSE: Final = "pause"
Steps = Generator[Query | Future[Any] | Literal["pause"] | None, list[Next], T]


class Draft(NamedTuple):
    text: str
    tokens: Sequence[str]  # in small letters
    score: float  # higher is better, among the drafts of one round
    first_pin: tuple[int, str] | None  # its place and token
    facts: dict[str, Any] | None = None  # for its receipt


@dataclass
class DraftCounts:
    """What became of a request's drafts, which explains a shortfall."""

    faults: Counter[str] = field(default_factory=Counter)
    drafted: int = 0


class Drafting(Protocol):
    """A writer at work on one request."""

    tally: DraftCounts

    def round(self) -> Steps[list[Draft]]:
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
    @property
    def is_local(self) -> bool:
        """False if a server writes for it. A seed then promises nothing."""

    @property
    def batch_size(self) -> int:
        """The requests that it can work on together."""

    @property
    def scored_at_most(self) -> int | None:
        """The texts that `bits` should be given, where it is slow. 0 if it cannot score any."""

    @property
    def max_kept_per_round(self) -> int: ...

    @property
    def runtime(self) -> Runtime | None:
        """What answers its drafts' queries. None if it makes none."""

    @property
    def info(self) -> ModelInfo:
        """With its discriminators."""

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


@dataclass(frozen=True, kw_only=True)
class BundleContents:
    """What a writer is loaded from: a bundle's folder, and what its manifest says."""

    folder: Path
    files: dict[str, str]  # SHA-256, by path in the folder
    info: ModelInfo
    end_marks: list[int]
    writing: WritingSettings
    parameters: dict[str, Any]
    rules: dict[str, Any]  # none for a bundle that is older than today's rules, and gets their defaults
    base: dict[str, Any]
    device: Device


def request_random(seed: int, request: object) -> np.random.Generator:
    """Mixes the request's repr into the seed, so that two requests with the same seed draw independently."""
    return np.random.default_rng([seed, *hashlib.sha256(repr(request).encode()).digest()[:16]])


def unknown_words(constraints: Constraints) -> list[str]:
    """Warnings, from a writer that can spell any word."""
    vocabulary = constraints.info.vocabulary
    return [
        f"{word!r} is in neither the corpus nor the dictionary. It is written as typed. "
        + forms.nearest_words(word.lower(), vocabulary.words[len(RESERVED) :] or forms.dictionary())
        for word in _outside_dictionary(constraints)
        if word.lower() not in vocabulary.ids
    ]


def misspelt_words(constraints: Constraints) -> list[str]:
    """Warnings for a slip that the corpus makes too. A rare word, such as "edamame", has no commoner neighbour."""
    vocabulary, warnings = constraints.info.vocabulary, []
    for word in map(str.lower, _outside_dictionary(constraints)) if constraints.info.is_english else ():
        if word in vocabulary.ids and vocabulary.usual_case(word) == word:
            commoner = vocabulary.words[len(RESERVED) : vocabulary.ids[word] // 2]
            near = difflib.get_close_matches(word, commoner, 5, 0.8)
            if near := [other for other in near if forms.is_in_dictionary(other) and not word.startswith(other)]:
                warnings.append(f"{word!r} is in the corpus, but not in the dictionary. Nearest: {near[0]}.")
    return warnings


def _outside_dictionary(constraints: Constraints) -> list[str]:
    words = dict.fromkeys(word for pin in constraints.plan.pins for option in pin.asked for word in option)
    return [word for word in words if word.isalpha() and not forms.is_in_dictionary(word.lower())]


def copy_model(source: Path, to: Path) -> None:
    """Into a bundle, as plain files and without the curves of its training."""
    shutil.copytree(source, to, ignore=shutil.ignore_patterns("history.json"), copy_function=shutil.copyfile)
