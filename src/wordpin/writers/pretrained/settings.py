"""Settings of the pretrained writer, under `generator.pretrained` in params.yaml."""

from dataclasses import dataclass, field

from wordpin.settings import Settings, bounded
from wordpin.training.settings import TrainingSettings

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M"


@dataclass(frozen=True, kw_only=True)
class AdapterModel(Settings):
    rank: int = bounded(16, ge=1, le=1024)


@dataclass(frozen=True, kw_only=True)
class AdapterTraining(TrainingSettings):
    sentences: int | None = bounded(4000, ge=1)  # the cleanest of the training split
    dev_sentences: int | None = bounded(100, ge=1)
    epochs: int = bounded(1, ge=1)
    batch_size: int = bounded(12, ge=1)
    learning_rate: float = bounded(0.001, gt=0)
    embedding_rate_factor: float = bounded(3.0, gt=0)  # of the position signals
    clip_norm: float = bounded(1.0, gt=0)


@dataclass(frozen=True, kw_only=True)
class PretrainedWriting(Settings):
    drafts: int = bounded(24, ge=1, le=256)  # in a round, for a request with one word; harder ones get more
    temperature: float = bounded(0.7, gt=0)
    min_p: float = bounded(0.05, ge=0, lt=1)


@dataclass(frozen=True, kw_only=True)
class PretrainedSettings(Settings):
    model: AdapterModel = field(default_factory=AdapterModel)
    training: AdapterTraining = field(default_factory=AdapterTraining)
    label_sentences: int = bounded(1200, ge=10)  # on which the discriminators are trained
    writing: PretrainedWriting = field(default_factory=PretrainedWriting)
    embed_base: bool = False  # copy the base model into the bundle, which then works offline
