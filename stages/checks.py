"""Stops the run unless the data passes its Great Expectations suite."""

import polars as pl

from wordpin.corpus.checks import Expected, require_passed, run_checks
from wordpin.corpus.settings import SPLITS, CheckSettings, SentenceSettings, SplitSettings
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json


def main(stage: Stage) -> None:
    has_own_splits = read_json(stage.paths.split_counts)["own_splits"]
    expected = Expected(
        checks=stage.read("checks", CheckSettings),
        sentences=stage.read("sentences", SentenceSettings),
        split=None if has_own_splits else stage.read("split", SplitSettings),
        label_values=stage.settings["label_values"],
    )
    splits: dict[str, pl.LazyFrame] = {name: pl.scan_parquet(stage.paths.split(name)) for name in SPLITS}
    results = run_checks(splits, Vocabulary.load(stage.paths.vocabulary), expected)
    write_json(stage.paths.checks, {"checks": results})
    require_passed(results)


if __name__ == "__main__":
    run(main)
