"""Trains the writer that is served: a word-level network from nothing, or adapters for a pretrained model."""

from wordpin.models.discriminator import Discriminator
from wordpin.pipeline.train import Trainer, run_training
from wordpin.sampling.components import load_discriminators
from wordpin.training.discriminator import evident_labels
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.objective import WriterObjective
from wordpin.writers.pretrained.base_model import find_base
from wordpin.writers.pretrained.settings import AdapterModel


def main(trainer: Trainer) -> None:
    stage = trainer.stage
    folder = stage.paths.gibbs_model("discriminators")
    trainer.inputs |= {f"discriminator_{name}": folder / name / "weights.safetensors" for name in trainer.attributes}
    discriminators = {name: model.to(trainer.device) for name, model in load_discriminators(folder).items()}
    if "base" in stage.settings:
        tune(trainer, discriminators)
        return
    train = evident_labels(trainer.train, discriminators)
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    trainer.fit(WriterObjective(model, train, trainer.dev, trainer.settings.seed), "writer", stage.paths.writer)


def tune(trainer: Trainer, discriminators: dict[str, Discriminator]) -> None:
    from wordpin.writers.pretrained.tuning import pool_size, prepare  # transformers takes seconds to import

    stage, settings, labelled = trainer.stage, trainer.settings, trainer.stage.settings["label_sentences"]
    base = find_base(stage.settings["base"])
    trainer.inputs |= {f"base_{number}": base.folder / name for number, name in enumerate(base.sha256)}
    train = trainer.all_train.head(pool_size(settings.sentences, labelled))
    pools = train, trainer.all_dev.head(pool_size(settings.dev_sentences, labelled // 3))
    model, evident = stage.read("model", AdapterModel), evident_labels(train, discriminators).labels
    tuning = prepare(stage.paths, base, model, settings, trainer.attributes, pools, evident, trainer.device)
    trainer.fit(tuning.objective, "writer", stage.paths.writer, lambda _, to: tuning.save_discriminators(labelled, to))


if __name__ == "__main__":
    run_training(main)
