"""Settings of the generator's evaluation, the outside judges, the promotion gate and retraining."""

from dataclasses import dataclass, field
from typing import Literal

from wordpin.settings import Settings, bounded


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
    """Names the Hugging Face models that judge the sentences. Each is a name on the Hub or a local folder."""

    language_model: str | None = None
    classifiers: dict[str, str] = field(default_factory=dict)  # by attribute


@dataclass(frozen=True, kw_only=True)
class Gate(Settings):
    """The limits that a challenger must meet. Each gain or loss is a fraction of the champion's figure."""

    min_gain: float = bounded(0.0, ge=-1, lt=1)
    max_loss: float = bounded(0.01, ge=0)
    max_removal_loss: float = bounded(0.05, ge=0)  # in place of max_loss, when `exclude` has grown
    min_sentences: int = bounded(50, ge=1)
    min_word_order: float = bounded(0.5, ge=0)
    keep_labels: bool = True
    requests: int | None = bounded(None, ge=6, le=5000)  # None asks fewer of slow writers
    max_met_loss: float = bounded(0.15, ge=0)
    max_fluency_loss: float = bounded(0.15, ge=0)
    max_variety_loss: float = bounded(0.15, ge=0)
    # The champion judges labels, and agrees with its own sentences by construction. So even a good challenger loses
    # about a quarter, and one that ignores labels loses half.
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
