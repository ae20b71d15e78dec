"""Lists the kinds of writer, and defines their settings. It imports no torch; `bundling` has the code that does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wordpin.errors import UserError
from wordpin.generation.writers.endpoint.settings import PREFIX, EndpointSettings
from wordpin.generation.writers.pretrained.settings import PretrainedSettings, base_facts
from wordpin.generation.writers.rules import EndpointRules, GruRules, PretrainedRules, SearchRules
from wordpin.models.sampling.settings import WritingSettings
from wordpin.models.settings import WriterModel
from wordpin.models.training.settings import TrainingSettings, WriterTraining
from wordpin.settings import Settings, bounded
from wordpin.starter.files import BASE, STARTER, starter_digest


@dataclass(frozen=True, kw_only=True)
class WriterKind:
    description: str  # for the model card and the report
    reference: str  # describes the baseline that its bits are compared with; empty if it has none
    settings: tuple[str, ...]  # the keys of `WriterSettings` that it reads
    gibbs_models: tuple[str, ...]  # the language models of the Gibbs study that its bundle holds
    recipe: Callable[["WriterSettings", Path], dict[str, Any]]  # what decides its training, given its folder
    rules: SearchRules
    needs_discriminators: bool = False  # it reads labels with the Gibbs study's, and has no classifier of its own
    knows_only_vocabulary: bool = False  # it saw every word outside the vocabulary as <unk>
    prefix: str | None = None  # the prefix of a --model that uses this writer without a bundle


def _word_level_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    return {"model": settings.model, "training": settings.training}


def _pretrained_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    own = settings.pretrained
    recipe: dict[str, Any] = {"model": own.model, "training": own.training, "label_sentences": own.label_sentences}
    recipe |= {"warm_start": own.warm_start, "starter": own.starter, "starter_digest": own.starter and starter_digest()}
    return recipe | base_facts(settings.base, trained)


def _endpoint_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    """Returns the one setting that matters, since this writer only chooses examples and is not tuned."""
    return {"training": TrainingSettings(sentences=settings.endpoint.sentences)}


WRITERS = {
    "gru": WriterKind(
        description="word-level, trained on this corpus alone",
        reference="the words' frequencies alone",
        settings=("model", "training", "writing"),
        gibbs_models=("lm", "candidates"),
        recipe=_word_level_recipe,
        rules=GruRules(),
        needs_discriminators=True,
        knows_only_vocabulary=True,
    ),
    "pretrained": WriterKind(
        description="a pretrained model with adapters. It knows other text too, which wordpin trace cannot see",
        reference="the untuned base model",
        settings=("writer", "base", "embedding", "pretrained", "writing"),
        gibbs_models=(),
        recipe=_pretrained_recipe,
        rules=PretrainedRules(),
        prefix="hf:",
    ),
    "endpoint": WriterKind(
        description="a model behind a server, to which it sends the corpus's sentences in writer/examples.parquet",
        reference="",
        settings=("writer", "embedding", "endpoint", "writing"),
        gibbs_models=(),
        recipe=_endpoint_recipe,
        rules=EndpointRules(),
        prefix=PREFIX,
    ),
}


@dataclass(frozen=True, kw_only=True)
class WriterSettings(Settings):
    """The writers' keys under `generator` in params.yaml."""

    writer: Literal[*WRITERS] | None = None  # type: ignore[valid-type]  # None follows the corpus's language
    base: str = bounded(BASE, pattern=r"\S")
    embedding: str | None = bounded(None, pattern=r"\S")  # the label classifier's. None follows the corpus's language
    pretrained: PretrainedSettings = field(default_factory=PretrainedSettings)
    endpoint: EndpointSettings = field(default_factory=EndpointSettings)
    model: WriterModel = field(default_factory=WriterModel)
    training: WriterTraining = field(default_factory=WriterTraining)
    writing: WritingSettings = field(default_factory=WritingSettings)


def writer_named(name: str) -> WriterKind:
    if name not in WRITERS:
        raise UserError(f"This wordpin has no writer {name!r}. If a newer one made the bundle, upgrade.")
    return WRITERS[name]


def is_standalone(model: str) -> bool:
    """Returns whether a --model names a writer that needs no bundle, as hf:NAME does."""
    return model == STARTER or any(kind.prefix and model.startswith(kind.prefix) for kind in WRITERS.values())
