"""Every writer, with its settings, training, packing and loading. Nothing else chooses between writers.

An entry names its code as "module:name". So reading this file needs no torch, and a stage's plan hashes the code of
the chosen writer alone.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wordpin.errors import UserError
from wordpin.models.settings import WriterModel
from wordpin.sampling.settings import WritingSettings
from wordpin.settings import Settings, bounded
from wordpin.training.settings import TrainingSettings, WriterTraining
from wordpin.writers.endpoint.settings import PREFIX, EndpointSettings
from wordpin.writers.pretrained.settings import DEFAULT_BASE, PretrainedSettings, base_facts

Job = Literal["rules", "train", "pack", "load", "standalone"]


@dataclass(frozen=True, kw_only=True)
class WriterKind:
    description: str  # for the model card and the report
    reference: str  # a model that it should beat, which gives its figure of quality a scale; empty if it has none
    settings: tuple[str, ...]  # the keys of `WriterSettings` that it reads
    gibbs_models: tuple[str, ...]  # the language models of the Gibbs study that its bundle holds
    recipe: Callable[["WriterSettings", Path], dict[str, Any]]  # what decides its training, given its folder
    code: dict[Job, str]
    knows_only_vocabulary: bool = False  # it was shown every other word as <unk>
    prefix: str | None = None  # of a --model that needs no bundle, which "standalone" loads

    def function(self, job: Job) -> Any:
        return pkgutil.resolve_name(self.code[job])


def _word_level_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    return {"model": settings.model, "training": settings.training}


def _pretrained_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    from wordpin.critic.files import chosen_critic  # `wordpin --help` needs no numpy

    own = settings.pretrained
    recipe = {"model": own.model, "training": own.training, "label_sentences": own.label_sentences}
    recipe["warm_start"] = own.warm_start
    return recipe | {"critic": chosen_critic()} | base_facts(settings.base, trained)


def _endpoint_recipe(settings: "WriterSettings", trained: Path) -> dict[str, Any]:
    """Nothing is trained. Examples are chosen."""
    return {"training": TrainingSettings(sentences=settings.endpoint.sentences)}


WRITERS = {
    "gru": WriterKind(
        description="word-level, trained on this corpus alone",
        reference="the words' frequencies alone",
        settings=("model", "training", "writing"),
        gibbs_models=("lm", "candidates"),
        recipe=_word_level_recipe,
        code={
            "rules": "wordpin.writers.rules:GruRules",
            "train": "wordpin.pipeline.train_writers:train_word_level",
            "pack": "wordpin.writers.gru.files:pack",
            "load": "wordpin.writers.gru.files:load",
        },
        knows_only_vocabulary=True,
    ),
    "pretrained": WriterKind(
        description="a pretrained model with adapters. It knows other text too, which wordpin trace cannot see",
        reference="the untuned base model",
        settings=("writer", "base", "pretrained", "writing"),
        gibbs_models=(),
        recipe=_pretrained_recipe,
        code={
            "rules": "wordpin.writers.rules:PretrainedRules",
            "train": "wordpin.pipeline.train_writers:tune_pretrained",
            "pack": "wordpin.writers.pretrained.files:pack",
            "load": "wordpin.writers.pretrained.files:load",
            "standalone": "wordpin.writers.pretrained.untuned:load_untuned",
        },
        prefix="hf:",
    ),
    "endpoint": WriterKind(
        description="a model behind a server, to which it sends the corpus's sentences in writer/examples.parquet",
        reference="",
        settings=("writer", "endpoint", "writing"),
        gibbs_models=(),
        recipe=_endpoint_recipe,
        code={
            "rules": "wordpin.writers.rules:EndpointRules",
            "train": "wordpin.pipeline.train_writers:choose_examples",
            "pack": "wordpin.writers.endpoint.files:pack",
            "load": "wordpin.writers.endpoint.files:load",
            "standalone": "wordpin.writers.endpoint.files:load_standalone",
        },
        prefix=PREFIX,
    ),
}
FIRST_WRITER = "gru"  # a bundle that names no writer has this one


@dataclass(frozen=True, kw_only=True)
class WriterSettings(Settings):
    """The writers' keys under `generator` in params.yaml."""

    writer: Literal[*WRITERS] | None = None  # type: ignore[valid-type]  # None follows the corpus's language
    base: str = bounded(DEFAULT_BASE, pattern=r"\S")
    pretrained: PretrainedSettings = field(default_factory=PretrainedSettings)
    endpoint: EndpointSettings = field(default_factory=EndpointSettings)
    model: WriterModel = field(default_factory=WriterModel)
    training: WriterTraining = field(default_factory=WriterTraining)
    writing: WritingSettings = field(default_factory=WritingSettings)


def writer_named(name: str) -> WriterKind:
    if name not in WRITERS:
        raise UserError(f"This wordpin has no writer {name!r}. If a newer one made the bundle, upgrade.")
    return WRITERS[name]


def standalone_writer(model: str) -> WriterKind | None:
    return next((kind for kind in WRITERS.values() if kind.prefix and model.startswith(kind.prefix)), None)
