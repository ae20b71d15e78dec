"""Encodes the checked splits, and accounts for every sentence that was read."""

import polars as pl

from wordpin.corpus.prepare.encode import attributes_of, encode
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json, write_plain_json, write_table


def main(stage: Stage) -> None:
    vocabulary = Vocabulary.load(stage.paths.vocabulary)
    splits = {name: pl.scan_parquet(stage.paths.split(name)) for name in SPLITS}
    attributes = attributes_of(splits["train"])
    write_json(stage.paths.attributes, {"attributes": attributes})

    funnel = read_json(stage.paths.sentence_counts)
    funnel["dropped"] |= {**read_json(stage.paths.split_counts)["dropped"], "no_known_word": 0}
    funnel["kept"], funnel["tokens"] = {}, {}
    for name, split in splits.items():
        table, dropped = encode(split, vocabulary, attributes)
        write_table(stage.paths.encoded(name), table.to_arrow())
        funnel["dropped"]["no_known_word"] += dropped
        funnel["kept"][name], funnel["tokens"][name] = table.height, table["tokens"].list.len().sum()
    funnel["vocabulary"] = read_json(stage.paths.vocabulary_summary)
    write_plain_json(stage.paths.metric("data.json"), funnel)


if __name__ == "__main__":
    run(main)
