"""Settings of the pretrained writer, under `generator.pretrained` in params.yaml."""

from dataclasses import dataclass, field
from pathlib import Path

from wordpin.models.training.settings import TrainingSettings
from wordpin.settings import Settings, bounded
from wordpin.starter.files import BASE_NAME, BASE_REVISION


@dataclass(frozen=True, kw_only=True)
class AdapterModel(Settings):
    rank: int = bounded(16, ge=1, le=1024)


@dataclass(frozen=True, kw_only=True)
class AdapterTraining(TrainingSettings):
    sentences: int | None = bounded(2600, ge=1)  # the best of the training split, for a base without a starter
    dev_sentences: int | None = bounded(100, ge=1)
    epochs: int = bounded(1, ge=1)
    batch_size: int = bounded(10, ge=1)
    learning_rate: float = bounded(0.0015, gt=0)
    embedding_rate_factor: float = bounded(3.0, gt=0)  # times learning_rate, for the position signals
    clip_norm: float = bounded(1.0, gt=0)
    bfloat16: bool = True  # twice as fast on a processor that has it


@dataclass(frozen=True, kw_only=True)
class FromStarter(Settings):
    """Settings for tuning that begins with the starter's adapters, which know the task and lack only the voice."""

    sentences: int = bounded(600, ge=1)  # the best of the training split
    rehearsed: float = bounded(0.3, ge=0, le=10)  # the starter's own sentences, for each of those
    rate_factor: float = bounded(0.4, gt=0)  # times training.learning_rate


@dataclass(frozen=True, kw_only=True)
class WarmStart(Settings):
    """Settings for training that continues from an earlier model's adapters, instead of starting from the base."""

    sentences: int = bounded(500, ge=1)  # at most
    new_share: float = bounded(0.7, gt=0, le=1)  # the share of new text. Old text prevents forgetting
    rate_factor: float = bounded(0.4, gt=0)  # times training.learning_rate


@dataclass(frozen=True, kw_only=True)
class PretrainedWriting(Settings):
    # For these two, None takes the writer's rules, which differ with the starter.
    drafts: int | None = bounded(None, ge=1, le=256)  # in a round, for a request with one word; harder ones get more
    temperature: float | None = bounded(None, gt=0)
    min_p: float = bounded(0.05, ge=0, lt=1)


@dataclass(frozen=True, kw_only=True)
class PretrainedSettings(Settings):
    model: AdapterModel = field(default_factory=AdapterModel)
    training: AdapterTraining = field(default_factory=AdapterTraining)
    starter: FromStarter | None = field(default_factory=FromStarter)  # None tunes the base model itself
    warm_start: WarmStart | None = None
    label_sentences: int | None = bounded(None, ge=10)  # that the classifier reads. None follows the values
    writing: PretrainedWriting = field(default_factory=PretrainedWriting)
    embed_base: bool = False  # copy the base model into the bundle, which then works offline


def base_facts(base: str, trained: Path) -> dict[str, str | None]:
    """Returns the base model's name and its commit on the hub, so that training reruns if the name's weights change.

    `trained` is the folder of the last adapters. They record the commit, so a clone that has them can be verified
    offline.
    """
    from wordpin.inference.hub.files import cached_revision, fetched_revision  # `wordpin --help` needs neither
    from wordpin.storage import read_json

    if Path(base).expanduser().is_dir():
        return {"base": base, "revision": None}
    revision = cached_revision(base)
    if not revision and (trained / "model.json").exists():
        last = read_json(trained / "model.json").get("base", {})
        revision = last["revision"] if last.get("name") == base else None  # never for a name with a tag
    if not revision and base == BASE_NAME:
        revision = BASE_REVISION
    # If there is still none, `train_writer` will say why, and fail for this corpus alone.
    return {"base": base, "revision": revision or fetched_revision(base)}
