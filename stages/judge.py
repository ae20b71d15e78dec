"""Has pretrained models judge the generator's sentences."""

from wordpin.errors import UserError
from wordpin.evaluation.generator_metrics import agreement, median_perplexity
from wordpin.evaluation.settings import Judges
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import CausalModel, Classifier
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_plain_json
from wordpin.text.spelling import fold


def main(stage: Stage) -> None:
    judges, sets = stage.read("judges", Judges), read_json(stage.paths.generated)["sets"]
    metrics: dict[str, dict[str, float]] = {}
    if judges.language_model:
        model = CausalModel(find_model(judges.language_model))
        metrics = {name: median_perplexity(samples, model.fluency) for name, samples in sets.items() if samples}
    for attribute, name in judges.classifiers.items():
        classifier, samples = Classifier(find_model(name)), sets[f"generated_{attribute}"]
        if unknown := {fold(sample["labels"][attribute]) for sample in samples}.difference(classifier.values):
            raise UserError(f"{name} has the labels {', '.join(classifier.values)}, and none called {min(unknown)}.")
        if samples:
            metrics.setdefault(f"generated_{attribute}", {}).update(agreement(samples, attribute, classifier.labels))
    write_plain_json(stage.paths.metrics / "judges.json", metrics)


if __name__ == "__main__":
    run(main)
