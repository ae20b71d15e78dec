"""Settings of the papers' evaluations."""

from dataclasses import dataclass, field
from typing import Literal

from wordpin.settings import Settings, bounded


@dataclass(frozen=True, kw_only=True)
class CoupledEvaluation(Settings):
    scored_sentences: int | None = bounded(5000, ge=1)  # of each split; None takes all
    generated_sentences: int = bounded(500, ge=1)  # for each kind of pair and way of decoding
    temperature: float = bounded(0.6, gt=0)
    write_unknown: bool = False
    example_words: list[str] = field(default_factory=list)
    example_positions: list[int] = field(default_factory=lambda: [3, 6, 9])
    rated_sentences: int = bounded(50, ge=1)  # for each rated variant and length group
    seed: int = bounded(0, ge=0, lt=2**32)

    def __post_init__(self) -> None:
        if not self.example_positions or min(self.example_positions) < 1:
            raise ValueError("example_positions needs one or more positions, counted from 1")


@dataclass(frozen=True, kw_only=True)
class GibbsEvaluation(Settings):
    scored_sentences: int | None = bounded(10000, ge=1)  # of test; None takes all
    generated_sentences: int = bounded(80, ge=1)  # for each method
    example_lengths: list[int] = field(default_factory=lambda: list(range(5, 13)))

    def __post_init__(self) -> None:
        if not all(1 <= length <= 200 for length in self.example_lengths):
            raise ValueError("example_lengths must be from 1 to 200")


@dataclass(frozen=True, kw_only=True)
class GeneratorEvaluation(Settings):
    words: int = bounded(60, ge=1)
    sentences: int = bounded(5, ge=1, le=1000)  # for each word
    shortest: int = bounded(8, ge=1)
    longest: int = bounded(14, ge=1)
    split: Literal["dev", "test"] = "test"  # where the words and the real sentences come from
    seed: int = bounded(0, ge=0, lt=2**32)

    def __post_init__(self) -> None:
        if self.shortest > self.longest:
            raise ValueError("shortest is above longest")


@dataclass(frozen=True, kw_only=True)
class Judges(Settings):
    """Hugging Face models, by name or folder."""

    language_model: str | None = None
    classifiers: dict[str, str] = field(default_factory=dict)  # by attribute


@dataclass(frozen=True, kw_only=True)
class Gate(Settings):
    """What a challenger must pass. Each gain or loss is a share of the champion's figure."""

    min_gain: float = bounded(0.0, ge=-1, lt=1)
    max_loss: float = bounded(0.01, ge=0)
    max_removal_loss: float = bounded(0.05, ge=0)  # in place of max_loss, when `exclude` has grown
    min_sentences: int = bounded(50, ge=1)
    min_word_order: float = bounded(0.5, ge=0)
    keep_labels: bool = True
    requests: int | None = bounded(None, ge=6, le=5000)  # None suits the writers
    max_met_loss: float = bounded(0.15, ge=0)
    max_fluency_loss: float = bounded(0.15, ge=0)
    max_variety_loss: float = bounded(0.15, ge=0)
    # The champion agrees with its own sentences by construction. A good challenger loses a quarter, and chance half.
    max_label_loss: float = bounded(0.35, ge=0)
    max_size_drift: float | None = bounded(0.2, ge=0)
    max_word_drift: float | None = bounded(0.2, ge=0)
    max_length_drift: float | None = bounded(0.1, ge=0)
    max_label_drift: float | None = bounded(0.2, ge=0)
    max_template_drift: float | None = bounded(0.02, ge=0)
    max_unknown_drift: float | None = bounded(0.02, ge=0)


@dataclass(frozen=True, kw_only=True)
class Retraining(Settings):
    push_source: bool = False  # send the raw files to DVC's remote too, with any personal data that they have
    studies: bool = True  # also rerun the papers' studies
    gate: Gate = field(default_factory=Gate)
