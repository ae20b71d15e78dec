"""Stops the run unless the data passes its Great Expectations suite."""

import polars as pl

from wordpin.console import say
from wordpin.corpus.prepare.checks import Expected, require_passed, run_checks
from wordpin.corpus.prepare.personal import OUTCOMES, Findings
from wordpin.corpus.settings import SPLITS, CheckSettings, SentenceSettings, SplitSettings
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json


def main(stage: Stage) -> None:
    counts = read_json(stage.paths.split_counts)
    expected = Expected(
        checks=stage.read("checks", CheckSettings),
        sentences=stage.read("sentences", SentenceSettings),
        split=None if counts["own_splits"] else stage.read("split", SplitSettings),
        label_values=stage.settings["label_values"],
        personal=stage.settings["personal"],
        findings=Findings.of(counts["personal"]) if "personal" in counts else Findings(),  # an edited split.py
    )
    splits: dict[str, pl.LazyFrame] = {name: pl.scan_parquet(stage.paths.split(name)) for name in SPLITS}
    results = run_checks(splits, Vocabulary.load(stage.paths.vocabulary), expected)
    write_json(stage.paths.checks, {"checks": results})
    require_passed(results)
    if expected.findings.kinds:
        say(f"Personal data: {expected.findings.summary()}. {OUTCOMES[expected.personal]}")


if __name__ == "__main__":
    run(main)
