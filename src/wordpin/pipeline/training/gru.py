"""Trains the word-level writer."""

from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.objective import WriterObjective
from wordpin.models.sampling.components import load_discriminators
from wordpin.models.training.discriminator import LabelledDocuments, evident_labels
from wordpin.models.training.label_scores import label_scores, require_above_chance
from wordpin.pipeline.training.trainer import Trainer

CHECKED_SENTENCES = 5000


def train_word_level(trainer: Trainer) -> None:
    folder = trainer.stage.paths.gibbs_model("discriminators")
    trainer.inputs |= {f"discriminator_{name}": folder / name / "weights.safetensors" for name in trainer.attributes}
    discriminators = {name: model.to(trainer.device) for name, model in load_discriminators(folder).items()}
    for name, values in trainer.attributes.items():
        dev = LabelledDocuments(trainer.all_dev, name, CHECKED_SENTENCES)
        scores = label_scores(dev.sentence_labels, discriminators[name].log_probs_of(dev.sentences).argmax(1), values)
        require_above_chance(name, scores, trainer.stage.settings["min_label_gain"])
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    objective = WriterObjective(
        model, evident_labels(trainer.train, discriminators), trainer.dev, trainer.settings.seed
    )
    trainer.fit(objective, "writer", trainer.stage.paths.writer)
