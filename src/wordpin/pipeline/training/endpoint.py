"""Chooses the examples that an endpoint may be shown, and trains its label classifier."""

from pathlib import Path

import numpy as np

from wordpin.console import say
from wordpin.corpus.rare import rare_words
from wordpin.generation.writers.endpoint.examples import Examples
from wordpin.generation.writers.texts import first_rows, split_rows
from wordpin.inference.critic.critic import load_critic
from wordpin.lineage.learned import LEARNED, save_learned
from wordpin.pipeline.training.labels import training_texts
from wordpin.pipeline.training.trainer import Trainer
from wordpin.storage import atomically
from wordpin.text.forms import is_english
from wordpin.text.tokens import lowered

EXAMPLES_POOL = 5  # sentences are looked at for each that is chosen


def choose_examples(trainer: Trainer) -> None:
    """For an endpoint: the plainest sentences that have no rare word, with the labels that they show."""
    paths, vocabulary, wanted = trainer.stage.paths, trainer.vocabulary, trainer.settings.sentences
    critic = load_critic(trainer.device) if trainer.attributes and is_english(vocabulary.ids) else None
    texts, labels = training_texts(
        trainer, np.arange(len(trainer.all_train))[: wanted and wanted * EXAMPLES_POOL], critic
    )
    rare = rare_words(paths.split("train"))
    texts = texts.take(np.flatnonzero([rare.isdisjoint(lowered(tokens)) for tokens in texts.tokens]))
    if texts.tokens:
        texts = texts.take(first_rows(texts.labels, len(texts.tokens), wanted))
    else:
        say("Every sentence has a word that few documents have, so the endpoint will be shown none of the corpus.")
    with atomically(paths.writer) as folder:
        Examples.save(folder, texts, split_rows(paths, "train", "document", len(trainer.all_train)).take(texts.rows))
        learned = {"examples": texts.rows}
        if labels:
            labels.save(folder)
            learned["discriminators"] = labels.learned
        save_learned(folder / Path(LEARNED).name, learned, len(trainer.all_train))
