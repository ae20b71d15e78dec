"""Trains the model that is served."""

from wordpin.models.writer import Writer
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.train import Trainer
from wordpin.sampling.components import load_discriminators
from wordpin.training.writer import WriterObjective, evident_labels


def main(stage: Stage) -> None:
    trainer = Trainer(stage)
    train = evident_labels(trainer.train, load_discriminators(stage.data / "gibbs/models/discriminators"))
    model = trainer.new_model(Writer, attributes={name: len(values) for name, values in trainer.attributes.items()})
    trainer.fit(WriterObjective(model, train, trainer.dev, trainer.settings.seed), "writer", stage.data / "writer")


if __name__ == "__main__":
    run(main)
