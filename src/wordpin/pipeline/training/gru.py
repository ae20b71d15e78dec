"""Trains the word-level writer."""

from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.models.training.discriminator import evident_labels
from wordpin.pipeline.training.trainer import Trainer


def train_word_level(trainer: Trainer) -> None:
    train = evident_labels(trainer.train, trainer.discriminators())
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    objective = WriterObjective(model, train, trainer.dev, trainer.settings.seed)
    trainer.fit(objective, "writer", trainer.stage.paths.writer)
