"""Settings of the samplers. The defaults are the Gibbs paper's."""

from dataclasses import dataclass
from typing import Literal

from wordpin.settings import Settings, bounded


@dataclass(frozen=True, kw_only=True)
class SamplingSettings(Settings):
    length: int = bounded(8, ge=1, le=200)
    sweeps: int = bounded(100, ge=1)
    burn_in: int = bounded(10, ge=0)
    candidates: int = bounded(5, ge=1)
    scoring: Literal["eq16", "eq20"] = "eq20"
    guidance: float = bounded(1.0, ge=0)  # the discriminators' exponent
    threshold: float = bounded(0.6, ge=0, lt=1)
    restarts: int = bounded(2, ge=0)
    beam_size: int = bounded(300, ge=1)
    rejection_samples: int = bounded(800, ge=1)
    rejection_top_words: int = bounded(10, ge=1)
    seed: int = bounded(0, ge=0, lt=2**32)

    def __post_init__(self) -> None:
        if self.burn_in >= self.sweeps:
            raise ValueError("burn_in must be less than sweeps")
