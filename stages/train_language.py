"""Trains the pure LM, the conditional LM or the candidate generator."""

from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.training.language import LanguageObjective
from wordpin.pipeline.training.trainer import Trainer, run_training


def main(trainer: Trainer) -> None:
    stage = trainer.stage
    model: LanguageModel | CandidateGenerator
    if stage.model == "conditional_lm":
        label_size = stage.settings["label_size"]
        model = trainer.new_model(LanguageModel, attributes=trainer.attribute_sizes, label_size=label_size)
    else:
        model = trainer.new_model(LanguageModel) if stage.model == "lm" else trainer.new_model(CandidateGenerator)
    objective = LanguageObjective(model, trainer.train, trainer.dev)
    trainer.fit(objective, f"gibbs/{stage.model}", stage.paths.gibbs_model(stage.model))


if __name__ == "__main__":
    run_training(main)
