"""Trains and calibrates a discriminator for each of the corpus's attributes."""

from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments
from wordpin.pipeline.training.trainer import Trainer, run_training
from wordpin.storage import write_json


def main(trainer: Trainer) -> None:
    folder, candidates_folder = map(trainer.stage.paths.gibbs_model, ("discriminators", "candidates"))

    def train(attribute: str, values: int) -> None:
        labelled = LabelledDocuments(trainer.all_train, attribute, trainer.settings.sentences)
        dev = LabelledDocuments(trainer.all_dev, attribute, trainer.settings.dev_sentences)
        model = trainer.new_model(Discriminator, values=values)
        if trainer.stage.settings["start_from_candidates"]:
            trainer.inputs["candidates"] = candidates_folder / "weights.safetensors"
            model.start_from(CandidateGenerator.load(candidates_folder))
        objective = DiscriminatorObjective(model, labelled, dev)
        trainer.fit(objective, f"gibbs/discriminator/{attribute}", folder / attribute, lambda *_: objective.calibrate())

    for attribute, values in trainer.attribute_sizes.items():
        train(attribute, values)
    if trainer.stage.is_leader:
        write_json(folder / "attributes.json", {"attributes": trainer.attributes})


if __name__ == "__main__":
    run_training(main)
