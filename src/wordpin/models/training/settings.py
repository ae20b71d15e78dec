"""Settings of the training loop."""

from dataclasses import dataclass
from typing import Literal

from wordpin.settings import Settings, bounded

Device = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    sentences: int | None = bounded(None, ge=1)  # of the training split; None takes all
    dev_sentences: int | None = bounded(5000, ge=1)
    epochs: int = bounded(2, ge=1)
    batch_size: int = bounded(128, ge=1)
    learning_rate: float = bounded(0.01, gt=0)
    embedding_rate_factor: float = bounded(1.0, gt=0)
    optimiser: Literal["adam", "muon"] = "adam"  # Muon updates only the GRUs' matrices, and Adam the rest
    bfloat16: bool = False  # whether to use it on a CPU that supports it; CUDA always does
    schedule: Literal["constant", "decay"] = "decay"
    weight_decay: float = bounded(0.0, ge=0)
    clip_norm: float = bounded(5.0, gt=0)
    checks_per_epoch: int = bounded(2, ge=1)
    patience: int = bounded(4, ge=1)
    seed: int = bounded(0, ge=0, lt=2**32)
    processes: int = bounded(1, ge=1, le=256)


@dataclass(frozen=True, kw_only=True)
class DiscriminatorTraining(TrainingSettings):
    batch_size: int = bounded(32, ge=1)  # documents
    learning_rate: float = bounded(0.004, gt=0)


@dataclass(frozen=True, kw_only=True)
class WriterTraining(TrainingSettings):
    learning_rate: float = bounded(0.005, gt=0)
    weight_decay: float = bounded(0.1, ge=0)
