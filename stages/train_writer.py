"""Trains the model that is served."""

from wordpin.pipeline.train import Trainer, run_training
from wordpin.sampling.components import load_discriminators
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.objective import WriterObjective, evident_labels


def main(trainer: Trainer) -> None:
    stage = trainer.stage
    folder = stage.paths.gibbs_model("discriminators")
    trainer.inputs |= {f"discriminator_{name}": folder / name / "weights.safetensors" for name in trainer.attributes}
    discriminators = {name: model.to(trainer.device) for name, model in load_discriminators(folder).items()}
    train = evident_labels(trainer.train, discriminators)
    model = trainer.new_model(WriterNetwork, attributes=trainer.attribute_sizes)
    trainer.fit(WriterObjective(model, train, trainer.dev, trainer.settings.seed), "writer", stage.paths.writer)


if __name__ == "__main__":
    run_training(main)
