"""Has the generator write for a sample of words, and measures that beside real sentences."""

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.evaluation.generator_metrics import set_metrics
from wordpin.evaluation.generator_samples import sample_sets
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.generator.generator import Service
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json, write_plain_json


def main(stage: Stage) -> None:
    settings, service = stage.read("evaluation", GeneratorEvaluation), Service.load(stage.data / "generator")
    train, held_out = (Sentences.load(stage.data / f"encoded/{name}.parquet") for name in ("train", settings.split))
    sets, vocabulary = sample_sets(service, held_out, settings), service.bundle.author.vocabulary
    write_json(stage.data / "generated.json", {"sets": sets})
    index = TextIndex(train, len(vocabulary))
    metrics = {name: set_metrics(samples, index, vocabulary, settings) for name, samples in sets.items()}
    write_plain_json(stage.metrics / "generator.json", metrics)


if __name__ == "__main__":
    run(main)
