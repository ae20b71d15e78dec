"""Settings of the samplers. Those of `SamplingSettings` default to the Gibbs paper's."""

from dataclasses import dataclass
from typing import Literal

from wordpin.settings import Settings, bounded

USUAL_THRESHOLD, ABOVE_CHANCE = 0.6, 1.5


def threshold_among(values: int, setting: float | None) -> float:
    """Returns the probability that a label must exceed.

    Without a setting, it is lower for more values: one sentence seldom shows which of five stars it has with 0.6.
    """
    return min(USUAL_THRESHOLD, round(ABOVE_CHANCE / values, 2)) if setting is None else setting


@dataclass(frozen=True, kw_only=True)
class SamplingSettings(Settings):
    length: int = bounded(8, ge=1, le=200)
    sweeps: int = bounded(100, ge=1)
    burn_in: int = bounded(10, ge=0)
    candidates: int = bounded(5, ge=1)
    scoring: Literal["eq16", "eq20"] = "eq20"
    guidance: float = bounded(1.0, ge=0)  # the discriminators' exponent
    calibrated: bool = True  # the paper's discriminators are not
    threshold: float | None = bounded(USUAL_THRESHOLD, ge=0, lt=1)  # None follows the number of values
    restarts: int = bounded(2, ge=0)
    beam_size: int = bounded(300, ge=1)
    rejection_samples: int = bounded(800, ge=1)
    rejection_top_words: int = bounded(10, ge=1)
    seed: int = bounded(0, ge=0, lt=2**32)

    def __post_init__(self) -> None:
        if self.burn_in >= self.sweeps:
            raise ValueError("burn_in must be less than sweeps")


@dataclass(frozen=True, kw_only=True)
class WritingSettings(Settings):
    """Settings of the served generator's search. They are stored in its bundle."""

    shortest: int = bounded(6, ge=1, le=200)  # tokens, if a request gives no length
    longest: int = bounded(13, ge=1, le=200)
    drafts: int = bounded(96, ge=1, le=4096)  # sentences drafted in each round
    kept: int = bounded(5, ge=1)  # drafts kept from each round
    temperature: float = bounded(0.7, gt=0)
    rare_temperature: float = bounded(0.5, gt=0)
    min_p: float = bounded(0.05, ge=0, lt=1)
    threshold: float | None = bounded(None, ge=0, lt=1)  # None leaves it to the classifier
    polish_sweeps: int = bounded(0, ge=0, le=100)

    def __post_init__(self) -> None:
        if self.shortest > self.longest:
            raise ValueError("shortest is above longest")
