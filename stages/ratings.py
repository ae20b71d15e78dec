"""Exports the blind rating sheet, and scores the filled copies that raters have handed in."""

from pathlib import Path

import polars as pl

from wordpin.console import say
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json, write_plain_json, write_text
from wordpin.studies.coupled import ratings
from wordpin.studies.settings import RATED_VARIANTS


def main(stage: Stage) -> None:
    vocabulary = Vocabulary.load(stage.paths.vocabulary)
    sentences = {}
    for variant in RATED_VARIANTS:
        samples = pl.read_parquet(stage.paths.coupled_samples(variant))
        sentences[variant] = list(map(vocabulary.decode, samples.filter(pairs="record", decoding="sampled")["tokens"]))
    items = ratings.choose_items(sentences, stage.settings["count"])
    ratings.write_sheet(items, stage.paths.rating_sheet)
    write_json(stage.paths.rating_key, {"items": items})

    sheets = ratings.read_sheets(Path(stage.settings["folder"])) if stage.settings["sheets"] else []
    metrics = ratings.rating_metrics(items, sheets)
    if metrics["unmatched_ratings"]:
        say(f"{metrics['unmatched_ratings']} ratings were left out: their sentences are not on the current sheet.")
    write_plain_json(stage.paths.metric("ratings.json"), metrics)
    write_text(stage.paths.metric("ratings.md"), ratings.rating_table(metrics))


if __name__ == "__main__":
    run(main)
