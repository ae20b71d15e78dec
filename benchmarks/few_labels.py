"""Makes the corpus of a team that has much text and few labels, to see whether a data set helps its classifier.

It keeps so many labels of each value in a train file, and blanks the rest. A generator that is built from the result
has seen no others, so the gain on its data set's card is no leak.

    python benchmarks/few_labels.py banking77/train.csv banking77/test.csv few --column category --each 5 --seed 0
    wordpin init project --corpus few --label-column category --one-per-document --no-studies

Then set `read.split_column: split` and `data_set: {top_up: 10, real_sentences: [10000]}`, and run `dvc repro data_set`.
"""

import argparse
from pathlib import Path

import polars as pl

DEV_EVERY = 20  # one in so many of the unlabelled sentences goes to dev


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train", "test", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--column", default="label")
    parser.add_argument("--each", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    train = pl.read_csv(arguments.train).sample(fraction=1, shuffle=True, seed=arguments.seed)
    is_kept = pl.int_range(pl.len()).over(arguments.column) < arguments.each
    is_dev = ~is_kept & (pl.int_range(pl.len()) % DEV_EVERY == 0)
    train = train.with_columns(
        pl.when(is_kept).then(arguments.column), split=pl.when(is_dev).then(pl.lit("dev")).otherwise(pl.lit("train"))
    )
    test = pl.read_csv(arguments.test).with_columns(split=pl.lit("test"))
    arguments.output.mkdir(parents=True, exist_ok=True)
    pl.concat([train, test]).write_csv(arguments.output / "few.csv")


if __name__ == "__main__":
    main()
