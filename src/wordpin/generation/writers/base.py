"""The interface of a writer, and helpers that the writers share. The search, the gate and the audit use only this."""

import difflib
import hashlib
import shutil
from collections import Counter
from collections.abc import Generator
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
from wordpin.inference.hub.files import ModelFiles, same_model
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
    score: float  # higher is better, among the drafts of one round
    first_pin: tuple[int, str] | None  # the index and the first token of its first pin
    facts: dict[str, Any] | None = None  # extra entries for its receipt

    def changed_by_gibbs(self) -> Self:
        return self._replace(facts=(self.facts or {}) | {"changed_by_gibbs": True})


@dataclass
class DraftCounts:
    """How many drafts a request has had, and how many were rejected for each fault. It explains a shortfall."""

    faults: Counter[str] = field(default_factory=Counter)
    drafted: int = 0


class Drafting(Protocol):
    """A writer's state while it works on one request."""

    tally: DraftCounts

    def round(self) -> Steps[list[Draft]]:
        """Returns new drafts. They may depend only on the request, the seed and the number of earlier rounds."""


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
        """False if a remote server does the writing. The same seed may then give other sentences."""

    @property
    def batch_size(self) -> int:
        """The number of requests that it can work on together."""

    @property
    def scored_at_most(self) -> int | None:
        """The most texts that `bits` should be given: None for no limit, and 0 if it cannot score any."""

    @property
    def max_kept_per_round(self) -> int:
        """The most sentences that the search accepts from one round of drafts."""

    @property
    def runtime(self) -> Runtime | None:
        """The runtime that answers its queries while it drafts, or None if it makes none."""

    @property
    def info(self) -> ModelInfo:
        """What the constraints need to know about the model, including its discriminators."""

    @property
    def profile(self) -> CorpusProfile: ...

    @property
    def rules(self) -> SearchRules: ...

    @property
    def base(self) -> ModelFiles | None:
        """The pretrained model that it was tuned from, if there is one."""

    @property
    def starter(self) -> str | None:
        """The digest of the starter, if the writer is the starter or was tuned from it."""

    @property
    def device_name(self) -> str:
        """The name of the GPU that it writes on, or "none"."""

    def check(self, constraints: Constraints) -> list[str]:
        """Returns warnings about a request, or raises UserError if this writer cannot write it."""

    def draft(self, constraints: Constraints, seed: int) -> Drafting:
        """Starts work on a request. Drafts should meet the constraints, but need not, since the search checks them."""

    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        """Returns each text's negative log-likelihood in bits, including its end and its unknown words' letters."""

    def reference_bits(self, texts: list[str]) -> NDArray[np.float64]:
        """Returns `bits` under the baseline that `WriterKind.reference` describes."""


@dataclass(frozen=True, kw_only=True)
class BundleContents:
    """What a writer is loaded from: a bundle's folder, and what its manifest says."""

    folder: Path
    files: dict[str, str]  # SHA-256, by path in the folder
    info: ModelInfo
    end_marks: list[int]
    writing: WritingSettings
    parameters: dict[str, Any]
    rules: dict[str, Any]  # empty for a bundle with manifest format 1 or 2, which gets the defaults
    base: dict[str, Any]
    device: Device

    def model_files(self, record: dict[str, Any], part: str) -> ModelFiles:
        """Returns a pretrained model's files: the copy in the bundle's folder `part`, or else the originals."""
        name, revision, sha256 = (record[key] for key in ("name", "revision", "sha256"))
        if all(self.files.get(f"{part}/{file}") == digest for file, digest in sha256.items()):
            return ModelFiles(name, revision, sha256, self.folder / part)
        return same_model(name, revision, sha256)


def request_random(seed: int, request: object) -> np.random.Generator:
    """Mixes the request's repr into the seed, so that two requests with the same seed draw independently."""
    return np.random.default_rng([seed, *hashlib.sha256(repr(request).encode()).digest()[:16]])


def unknown_words(constraints: Constraints) -> list[str]:
    """Returns a warning for each pinned word that is in neither the corpus nor the dictionary."""
    vocabulary = constraints.info.vocabulary
    return [
        f"{word!r} is in neither the corpus nor the dictionary. It is written as typed. "
        + forms.nearest_words(word.lower(), vocabulary.words[len(RESERVED) :] or forms.dictionary())
        for word in _outside_dictionary(constraints)
        if word.lower() not in vocabulary.ids
    ]


def misspelt_words(constraints: Constraints) -> list[str]:
    """Returns a warning for each pinned word that is in the corpus, but looks like a typo of a commoner word."""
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
    """Copies a model's folder into a bundle, as plain files and without its training history."""
    shutil.copytree(source, to, ignore=shutil.ignore_patterns("history.json"), copy_function=shutil.copyfile)
