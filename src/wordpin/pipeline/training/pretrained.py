"""Tunes the pretrained writer's adapters."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from wordpin.errors import UserError
from wordpin.generation.writers.pretrained.prompts import TUNED
from wordpin.generation.writers.pretrained.settings import AdapterModel, WarmStart
from wordpin.generation.writers.pretrained.tuning import Pool, pool_size, prepare, warm_pool
from wordpin.inference.critic.critic import load_critic
from wordpin.inference.critic.files import HEADS
from wordpin.inference.hub.files import find_model
from wordpin.models.training.checkpoint import History
from wordpin.models.training.discriminator import evident_labels
from wordpin.models.training.loop import rows_seen
from wordpin.pipeline.training.trainer import Trainer
from wordpin.pipeline.training.warm_start import ancestor_of, save_descent
from wordpin.text.forms import is_english


def tune_pretrained(trainer: Trainer) -> None:
    stage, paths, labelled = trainer.stage, trainer.stage.paths, trainer.stage.settings["label_sentences"]
    has_english = is_english(trainer.vocabulary.ids)
    if stage.settings["expects_english"] and not has_english:
        raise UserError(
            "The corpus does not look English, and params.yaml names no writer. Set read.language, which gives it the "
            "word-level writer, or set generator.writer."
        )
    critic = load_critic(trainer.device) if has_english else None
    base = find_model(stage.settings["base"], stage.settings["revision"])
    trainer.inputs |= {f"base_{number}": base.folder / name for number, name in enumerate(base.sha256)}
    recipe = {"base": base.sha256, "labels": trainer.attributes, "format": asdict(TUNED)}
    recipe |= {key: stage.settings[key] for key in ("model", "training")}
    ancestor = ancestor_of(digest, recipe, paths) if (digest := stage.settings["ancestor"]) else None
    settings, warm = trainer.settings, None
    rows = np.arange(len(trainer.all_train))[: pool_size(settings.sentences, labelled)]
    if ancestor:
        warm_start = stage.read("warm_start", WarmStart)
        rate = settings.learning_rate * warm_start.rate_factor
        trainer.settings = settings = replace(settings, learning_rate=rate, checks_per_epoch=1)
        warm, rows = (ancestor, warm_start), warm_pool(ancestor, warm_start, labelled)
    train = trainer.all_train.take(rows)
    pool = Pool(rows, train, evident_labels(train, trainer.discriminators()).labels)
    dev = trainer.all_dev.head(pool_size(settings.dev_sentences, labelled // 3))
    model = stage.read("model", AdapterModel)
    tuning = prepare(paths, base, model, settings, trainer.attributes, pool, dev, trainer.device, critic, warm)
    if critic:
        trainer.inputs["critic"] = HEADS

    def finish(history: History, folder: Path) -> None:
        seen = rows_seen(len(tuning.objective), settings, history)
        tuning.finish(seen, labelled, len(trainer.all_train), folder)
        save_descent(folder, recipe, ancestor, paths, tuning.objective.train.rows[seen])

    trainer.fit(tuning.objective, "writer", paths.writer, finish)
