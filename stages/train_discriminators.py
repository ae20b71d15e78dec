"""Trains and calibrates a discriminator for each of the corpus's attributes."""

from wordpin.models.discriminator import Discriminator
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.train import Trainer
from wordpin.storage import write_json
from wordpin.training.discriminator import DiscriminatorObjective, LabelledDocuments


def main(stage: Stage) -> None:
    trainer, folder = Trainer(stage), stage.data / "gibbs/models/discriminators"
    for attribute, values in trainer.attributes.items():
        train = LabelledDocuments(trainer.all_train, attribute, trainer.settings.sentences)
        dev = LabelledDocuments(trainer.all_dev, attribute, trainer.settings.dev_sentences)
        objective = DiscriminatorObjective(trainer.new_model(Discriminator, values=len(values)), train, dev)
        trainer.fit(objective, f"gibbs/discriminator/{attribute}", folder / attribute, finish=objective.calibrate)
    write_json(folder / "attributes.json", {"attributes": trainer.attributes})


if __name__ == "__main__":
    run(main)
