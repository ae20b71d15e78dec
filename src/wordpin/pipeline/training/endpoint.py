"""Chooses the examples that an endpoint may be shown."""

import numpy as np

from wordpin.console import say
from wordpin.corpus.rare import rare_words
from wordpin.generation.writers.endpoint.examples import Examples
from wordpin.generation.writers.texts import Texts, first_rows, shown_labels, split_rows
from wordpin.models.training.discriminator import evident_labels
from wordpin.pipeline.training.trainer import Trainer
from wordpin.storage import atomically
from wordpin.text.tokens import lowered

EXAMPLES_POOL = 5  # sentences are looked at for each that is chosen


def choose_examples(trainer: Trainer) -> None:
    """For an endpoint: the plainest sentences that have no rare word, with the labels that they show."""
    paths, vocabulary, wanted = trainer.stage.paths, trainer.vocabulary, trainer.settings.sentences
    pool = trainer.all_train.head(wanted and wanted * EXAMPLES_POOL)
    labels = shown_labels(pool, evident_labels(pool, trainer.discriminators()).labels, trainer.attributes)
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
