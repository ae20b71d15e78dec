"""Scores the splits with one variant of Coupled-RNN, and generates its sentences."""

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.training.devices import choose_device
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_table, write_table
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.samples import generate_samples, score_splits
from wordpin.studies.settings import CoupledEvaluation


def main(stage: Stage) -> None:
    settings = stage.read("evaluation", CoupledEvaluation)
    trained = stage.paths.coupled_model(stage.model)
    model = CoupledRNN.load(trained).to(choose_device(stage.settings["device"]))

    splits: dict[str, Sentences] = {
        name: Sentences.load(stage.paths.encoded(name)).head(settings.scored_sentences) for name in SPLITS
    }
    splits["train"] = splits["train"].head(stage.settings["trained_on"])
    write_table(stage.paths.coupled_scores(stage.model), score_splits(model, splits))

    vocabulary = Vocabulary.load(stage.paths.vocabulary)
    samples = generate_samples(model, read_table(trained / "record.parquet"), vocabulary, settings)
    write_table(stage.paths.coupled_samples(stage.model), samples)


if __name__ == "__main__":
    run(main)
