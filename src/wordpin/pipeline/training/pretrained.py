"""Tunes the pretrained writer's adapters."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from wordpin.errors import UserError
from wordpin.generation.writers.pretrained.settings import AdapterModel, FromStarter, WarmStart
from wordpin.generation.writers.pretrained.starter import fits
from wordpin.generation.writers.pretrained.tuning import POOL, Pool, Start, pool_size, prepare, warm_pool
from wordpin.inference.critic.critic import load_critic
from wordpin.inference.critic.files import HEADS
from wordpin.inference.hub.files import find_model
from wordpin.models.training.checkpoint import History
from wordpin.models.training.loop import rows_seen
from wordpin.models.training.settings import TrainingSettings
from wordpin.pipeline.training.labels import training_texts
from wordpin.pipeline.training.trainer import Trainer
from wordpin.pipeline.training.warm_start import ancestor_of, save_descent
from wordpin.starter.files import starter_digest
from wordpin.text.forms import is_english


def tune_pretrained(trainer: Trainer) -> None:
    stage, paths = trainer.stage, trainer.stage.paths
    has_english = is_english(trainer.vocabulary.ids)
    if stage.settings["expects_english"] and not has_english:
        raise UserError(
            "The corpus does not look English, and params.yaml names no writer. Set read.language, which gives it the "
            "word-level writer, or set generator.writer."
        )
    critic = load_critic(trainer.device) if has_english else None
    base = find_model(stage.settings["base"], stage.settings["revision"])
    trainer.inputs |= {f"base_{number}": base.folder / name for number, name in enumerate(base.sha256)}
    model, settings = stage.read("model", AdapterModel), trainer.settings
    start = Start(stage.read("starter", FromStarter) if stage.settings["starter"] and fits(base, model) else None)
    recipe = {"base": base.sha256, "labels": trainer.attributes, "format": asdict(start.format)}
    recipe |= {key: stage.settings[key] for key in ("model", "training")}
    recipe["starter"] = start.starter and starter_digest()
    ancestor = ancestor_of(digest, recipe, paths) if (digest := stage.settings["ancestor"]) else None
    if ancestor:
        warm = stage.read("warm_start", WarmStart)
        start, rows = start._replace(warm=(ancestor, warm)), warm_pool(ancestor, warm)
        settings = _continued(settings, warm)
    else:
        settings = _continued(settings, start.starter) if start.starter else settings
        rows = np.arange(len(trainer.all_train))[: pool_size(settings.sentences)]
    trainer.settings = settings
    pool = Pool(*training_texts(trainer, rows, critic))
    dev = trainer.all_dev.head(settings.dev_sentences and POOL * settings.dev_sentences)
    tuning = prepare(paths, base, model, settings, trainer.attributes, pool, dev, trainer.device, critic, start)
    if critic:
        trainer.inputs["critic"] = HEADS

    def finish(history: History, folder: Path) -> None:
        seen = rows_seen(len(tuning.objective), settings, history)
        tuning.finish(seen, paths.split("train"), len(trainer.all_train), folder)
        save_descent(folder, recipe, ancestor, paths, tuning.learned_rows(seen))

    trainer.fit(tuning.objective, "writer", paths.writer, finish)


def _continued(settings: TrainingSettings, start: FromStarter | WarmStart) -> TrainingSettings:
    """Returns the settings for a short run that carries on from trained adapters."""
    rate = settings.learning_rate * start.rate_factor
    return replace(settings, sentences=start.sentences, learning_rate=rate, checks_per_epoch=1)
