"""Makes the corpus of a team that has much text and few labels, to see whether a data set helps its classifier.

Run it in a built project. It keeps so many labels in train and dev together, as many of each value, and blanks the
rest. A generator that is built from the result has seen no others, so the figure on its data set's card is no leak.

    python benchmarks/few_labels.py 200 few.jsonl
    wordpin init few --corpus few.jsonl --label-column label --no-studies

Then set `read.split_column: split`, `sentences.one_per_document: true` and `data_set: {}`, and run `dvc repro`.
"""

import argparse
from pathlib import Path

import polars as pl

from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.paths import corpora_in

UNLABELLED = {"train": 20_000, "dev": 2000, "test": 0}
DEV_SHARE, TEST_LABELS = 0.2, 4000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=int)
    parser.add_argument("output", type=Path)
    parser.add_argument("--attribute", default="sentiment")
    arguments, [paths], parts = parser.parse_args(), corpora_in(Path()), []
    in_dev = round(DEV_SHARE * arguments.labels)
    for split, count in {"train": arguments.labels - in_dev, "dev": in_dev, "test": TEST_LABELS}.items():
        table = pl.read_parquet(paths.split(split)).sample(fraction=1, shuffle=True, seed=0)
        table = table.select("text", label=LABEL_PREFIX + arguments.attribute, split=pl.lit(split))
        each = count // table["label"].drop_nulls().n_unique()
        is_kept = pl.col("label").is_not_null() & (pl.int_range(pl.len()).over("label") < each)
        parts += [table.filter(is_kept), table.filter(~is_kept).head(UNLABELLED[split]).drop("label")]
    pl.concat(parts, how="diagonal").write_ndjson(arguments.output)


if __name__ == "__main__":
    main()
