"""How each writer is trained. `writers.registry` names these functions."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from wordpin.console import say
from wordpin.corpus.rare import rare_words
from wordpin.critic.critic import load_critic
from wordpin.critic.files import HEADS
from wordpin.errors import UserError
from wordpin.hub.files import find_model
from wordpin.models.discriminator import Discriminator
from wordpin.pipeline.train import Trainer
from wordpin.sampling.components import load_discriminators
from wordpin.storage import atomically
from wordpin.text.forms import is_english
from wordpin.text.tokens import lowered
from wordpin.training.checkpoint import History
from wordpin.training.discriminator import evident_labels
from wordpin.training.loop import rows_seen
from wordpin.writers.pretrained.prompts import TUNED
from wordpin.writers.pretrained.settings import AdapterModel, WarmStart

EXAMPLES_POOL = 5  # sentences are looked at for each that is chosen


def train_word_level(trainer: Trainer) -> None:
    from wordpin.writers.gru.network import WriterNetwork
    from wordpin.writers.gru.objective import WriterObjective

    train = evident_labels(trainer.train, _discriminators(trainer))
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    objective = WriterObjective(model, train, trainer.dev, trainer.settings.seed)
    trainer.fit(objective, "writer", trainer.stage.paths.writer)


def tune_pretrained(trainer: Trainer) -> None:
    from wordpin.pipeline.warm_start import ancestor_of, save_descent
    from wordpin.writers.pretrained.tuning import Pool, pool_size, prepare, warm_pool

    stage, paths, labelled = trainer.stage, trainer.stage.paths, trainer.stage.settings["label_sentences"]
    has_english = is_english(trainer.vocabulary.ids)
    if stage.settings.get("expects_english") and not has_english:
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
    pool = Pool(rows, train, evident_labels(train, _discriminators(trainer)).labels)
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


def choose_examples(trainer: Trainer) -> None:
    """For an endpoint: the plainest sentences that have no rare word, with the labels that they show."""
    from wordpin.writers.endpoint.examples import Examples
    from wordpin.writers.pretrained.examples import first_rows
    from wordpin.writers.texts import Texts, shown_labels, split_rows

    paths, vocabulary, wanted = trainer.stage.paths, trainer.vocabulary, trainer.settings.sentences
    pool = trainer.all_train.head(wanted and wanted * EXAMPLES_POOL)
    labels = shown_labels(pool, evident_labels(pool, _discriminators(trainer)).labels, trainer.attributes)
    texts = Texts.load(paths, "train", labels, np.arange(len(pool)))
    rare = rare_words(paths.split("train"))
    texts = texts.take(np.flatnonzero([rare.isdisjoint(lowered(tokens)) for tokens in texts.tokens]))
    if texts.tokens:
        texts = texts.plainest_first(vocabulary, bool(pool.end_marks(vocabulary)))
        texts = texts.take(first_rows(texts.labels, len(texts.tokens), wanted))
    else:
        say("Every sentence has a word that few documents have, so the endpoint will be shown none of the corpus.")
    with atomically(paths.writer) as folder:
        Examples.save(folder, texts, split_rows(paths, "train", "document", len(pool)).take(texts.rows))


def _discriminators(trainer: Trainer) -> dict[str, Discriminator]:
    """The word-level ones, which say whether a sentence shows its document's label."""
    folder = trainer.stage.paths.gibbs_model("discriminators")
    trainer.inputs |= {f"discriminator_{name}": folder / name / "weights.safetensors" for name in trainer.attributes}
    return {name: model.to(trainer.device) for name, model in load_discriminators(folder).items()}
