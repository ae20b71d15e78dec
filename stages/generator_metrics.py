"""Has the generator write for a sample of words, and measures that beside real sentences."""

from collections import Counter

from wordpin.console import say
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.generator_metrics import QUALITY_SENTENCES, quality, set_metrics
from wordpin.evaluation.generator_page import generator_page
from wordpin.evaluation.generator_samples import sample_sets
from wordpin.evaluation.label_judge import examples_of, mean_scores, scores_by_value
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.evaluation.summary import generator_summary, held_out_hash
from wordpin.generation.bundle import Bundle
from wordpin.generation.service import Service
from wordpin.generation.writers.registry import WRITERS
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_table, write_json, write_plain_json, write_text
from wordpin.text.detokenise import detokenise


def main(stage: Stage) -> None:
    settings, paths = stage.read("evaluation", GeneratorEvaluation), stage.paths
    train, held_out = (Sentences.load(paths.encoded(name)) for name in ("train", settings.split))
    vocabulary = Vocabulary.load(paths.vocabulary)
    bundle = Bundle.load(paths.generator, stage.settings["device"])
    service = Service.of(bundle)
    service.require_critic()
    sets, asked = sample_sets(service, vocabulary, held_out, settings)
    write_json(paths.generated, {"sets": sets})
    for name in (name for name, samples in sets.items() if not samples):
        say(f"The set `{name}` has no sentences. Try a request with `wordpin generate`, which says why drafts fail.")
    index = TextIndex(train, len(vocabulary))
    metrics = {name: set_metrics(samples, index, vocabulary) for name, samples in sets.items()}
    for name, requests in asked.items():
        metrics[name]["yield"] = round(len(sets[name]) / max(len(requests) * settings.sentences, 1), 4)
    by_value = {}
    for attribute, values in bundle.manifest.attributes.items():
        name = f"generated_{attribute}"
        written = [(each["tokens"], each["labels"][attribute]) for each in sets[name]]
        wanted = Counter(labels[attribute] for labels in asked[name] * settings.sentences)
        real = (examples_of(split, attribute, values, vocabulary) for split in (train, held_out))
        by_value[attribute] = scores_by_value(written, {value: wanted[value] for value in values}, *real)
        metrics[name] |= mean_scores(by_value[attribute])
    write_plain_json(paths.metric("labels.json"), by_value)
    cased = read_table(paths.split(settings.split), ["cased"])["cased"][:QUALITY_SENTENCES].to_pylist()
    if service.writer.scored_at_most != 0:
        metrics["writer"] = quality(service.writer, [detokenise(text.split(" ")) for text in cased])
    write_plain_json(paths.metric("generator.json"), metrics)
    mark = held_out_hash([*cased, *(sample["text"].lower() for sample in sets["real"])])
    summary = {"training_sentences": len(train), **generator_summary(metrics), **mark}
    write_plain_json(paths.metric("summary.json"), summary)
    reference = WRITERS[bundle.manifest.writer].reference
    write_text(paths.metrics / "generator.md", generator_page(stage.corpus, metrics, by_value, sets, reference))


if __name__ == "__main__":
    run(main)
