"""Has the generator write for a sample of words, and measures that beside real sentences."""

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.generator_metrics import set_metrics
from wordpin.evaluation.generator_samples import sample_sets
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.generator.service import Service
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json, write_plain_json


def main(stage: Stage) -> None:
    settings, paths = stage.read("evaluation", GeneratorEvaluation), stage.paths
    train, held_out = (Sentences.load(paths.encoded(name)) for name in ("train", settings.split))
    vocabulary = Vocabulary.load(paths.vocabulary)
    sets = sample_sets(Service.load(paths.generator), vocabulary, held_out, settings)
    write_json(paths.generated, {"sets": sets})
    index = TextIndex(train, len(vocabulary))
    metrics = {name: set_metrics(samples, index, vocabulary) for name, samples in sets.items()}
    write_plain_json(paths.metrics / "generator.json", metrics)


if __name__ == "__main__":
    run(main)
