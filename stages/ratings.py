"""Exports the blind rating sheet, and scores the filled copies that raters have handed in."""

from pathlib import Path

import polars as pl

from wordpin.console import say
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json, write_plain_json, write_text
from wordpin.studies.coupled import ratings


def main(stage: Stage) -> None:
    vocabulary = Vocabulary.load(stage.data / "vocabulary/vocabulary.parquet")
    sentences = {}
    for variant in ratings.RATED_VARIANTS:
        samples = pl.read_parquet(stage.data / f"coupled/samples/{variant}/sentences.parquet")
        sentences[variant] = list(map(vocabulary.decode, samples.filter(pairs="record", decoding="sampled")["tokens"]))
    items = ratings.choose_items(sentences, stage.settings["count"])
    ratings.write_sheet(items, stage.data / "ratings/sheet.csv")
    write_json(stage.data / "ratings/key.json", {"items": items})

    sheets = ratings.read_sheets(Path(stage.settings["folder"])) if stage.settings["sheets"] else []
    metrics = ratings.rating_metrics(items, sheets)
    if metrics["unmatched_ratings"]:
        say(f"{metrics['unmatched_ratings']} ratings were left out: their sentences are not on the current sheet.")
    write_plain_json(stage.metrics / "ratings.json", metrics)
    write_text(stage.metrics / "ratings.md", ratings.rating_table(metrics))


if __name__ == "__main__":
    run(main)
