"""Scores the Gibbs paper's components on test, and runs its samplers."""

from wordpin.corpus.encoded import Sentences
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.training.devices import choose_device
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json
from wordpin.studies.gibbs.component_metrics import component_metrics
from wordpin.studies.gibbs.components import Components
from wordpin.studies.gibbs.samples import Study
from wordpin.studies.settings import GibbsEvaluation


def main(stage: Stage) -> None:
    study = Study(
        Components.load(stage.paths.gibbs_models, choose_device(stage.settings["device"])),
        Sentences.load(stage.paths.encoded("train")),
        read_json(stage.paths.attributes)["attributes"],
        stage.read("sampling", SamplingSettings),
        stage.read("evaluation", GibbsEvaluation),
        stage.settings["max_tokens"],
    )
    if not study.sampling.calibrated:
        study.components.drop_calibration()
    test = Sentences.load(stage.paths.encoded("test"))
    components = component_metrics(study.components, test, study.evaluation.scored_sentences)
    methods, stage.timings["methods"] = study.run_methods()
    samples = {"components": components, "methods": methods, "by_length": study.examples_by_length()}
    write_json(stage.paths.gibbs_samples, samples)


if __name__ == "__main__":
    run(main)
