"""Trains one variant of Coupled-RNN."""

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.coupled import CoupledRNN
from wordpin.models.settings import ModelSettings
from wordpin.pipeline.stage import Stage, run
from wordpin.pipeline.train import train_and_save
from wordpin.storage import write_table
from wordpin.training.coupled import CoupledObjective
from wordpin.training.settings import TrainingSettings
from wordpin.training.setup import load_vectors, new_model


def main(stage: Stage) -> None:
    training = stage.read("training", TrainingSettings)
    model = new_model(
        CoupledRNN,
        stage.read("model", ModelSettings),
        Vocabulary.load(stage.data / "vocabulary/vocabulary.parquet"),
        seed=training.seed,
        vectors=load_vectors(stage.data / "vocabulary"),
        variant=stage.model,
        max_tokens=stage.settings["max_tokens"],
    )
    train = Sentences.load(stage.data / "encoded/train.parquet").head(training.sentences)
    dev = Sentences.load(stage.data / "encoded/dev.parquet").head(training.dev_sentences)
    objective = CoupledObjective(model, train, dev, training.seed)
    folder = stage.data / "coupled/models" / stage.model
    train_and_save(stage, objective, f"coupled/{stage.model}", folder)
    write_table(folder / "record.parquet", objective.record())


if __name__ == "__main__":
    run(main)
