"""Gathers the seven variants into the paper's metrics, tables and learning curves."""

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.summary import summary_of
from wordpin.models.settings import VARIANTS
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json, write_plain_json, write_text
from wordpin.studies.coupled.metrics import coupled_metrics
from wordpin.studies.coupled.positions import PositionPrior
from wordpin.studies.coupled.tables import coupled_tables, examples_of
from wordpin.tables import page


def main(stage: Stage) -> None:
    scores = {name: pl.read_parquet(stage.paths.coupled_scores(name)) for name in VARIANTS}
    samples = {name: pl.read_parquet(stage.paths.coupled_samples(name)) for name in VARIANTS}
    train, dev, test = (Sentences.load(stage.paths.encoded(name)) for name in SPLITS)
    vocabulary = Vocabulary.load(stage.paths.vocabulary)

    prior = PositionPrior(train, dev, len(vocabulary), stage.settings["max_tokens"])
    metrics, examples = coupled_metrics(scores, samples, test, prior), examples_of(samples, vocabulary)
    write_plain_json(stage.paths.metric("coupled.json"), metrics)
    write_plain_json(stage.paths.metric("coupled_summary.json"), summary_of(metrics, "ppl_test"))
    write_json(stage.paths.coupled_examples, {"examples": examples})
    heading = f"Coupled-RNN on {stage.corpus}\n\nBrackets hold 95% intervals. Table 6 is in ratings.md."
    write_text(stage.paths.metric("coupled.md"), page(heading, coupled_tables(metrics, examples, {})))

    curves = [
        {"series": name, "epoch": check["epoch"], "dev_loss": round(check["dev_loss"], 4)}
        for name in VARIANTS
        for check in read_json(stage.paths.coupled_model(name) / "history.json")["checks"]
    ]
    write_text(stage.paths.metric("coupled_curves.csv"), pl.DataFrame(curves).write_csv())


if __name__ == "__main__":
    run(main)
