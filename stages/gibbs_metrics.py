"""Gathers the samplers' sentences into the Gibbs paper's metrics, tables and figures."""

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.summary import summary_of
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_plain_json, write_text
from wordpin.studies.gibbs.metrics import sentence_metrics
from wordpin.studies.gibbs.tables import gibbs_tables, log_likelihood_shares, valid_ratio_by_sweep
from wordpin.tables import page


def main(stage: Stage) -> None:
    samples = read_json(stage.paths.gibbs_samples)
    splits: dict[str, Sentences] = {name: Sentences.load(stage.paths.encoded(name)) for name in SPLITS}
    vocabulary = Vocabulary.load(stage.paths.vocabulary)
    metrics = {
        name: result["metrics"]
        | sentence_metrics(result["sentences"], splits, len(vocabulary), from_train=name == "random")
        for name, result in samples["methods"].items()
    }
    write_plain_json(stage.paths.metric("gibbs.json"), metrics)
    write_plain_json(stage.paths.metric("gibbs_summary.json"), summary_of(metrics, "valid_ratio"))
    write_plain_json(stage.paths.metric("gibbs_components.json"), samples["components"])

    attributes = read_json(stage.paths.attributes)["attributes"]
    heading = f"Gibbs sampling on {stage.corpus}\n\nBrackets hold 95% intervals. Times are in timings/{stage.corpus}."
    write_text(
        stage.paths.metric("gibbs.md"), page(heading, gibbs_tables(metrics, samples, vocabulary, attributes, {}))
    )
    write_text(
        stage.paths.metric("gibbs_valid_ratio.csv"), pl.DataFrame(valid_ratio_by_sweep(samples["methods"])).write_csv()
    )
    write_text(
        stage.paths.metric("gibbs_log_likelihood.csv"),
        pl.DataFrame(log_likelihood_shares(samples["methods"])).write_csv(),
    )


if __name__ == "__main__":
    run(main)
