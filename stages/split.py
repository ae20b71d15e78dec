"""Deduplicates, samples, and splits into train, dev and test."""

from wordpin.corpus.prepare.split import write_splits
from wordpin.corpus.settings import SplitSettings
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import read_json, write_json


def main(stage: Stage) -> None:
    counts = write_splits(stage.paths.sentences, stage.read("split", SplitSettings), stage.paths.splits)
    write_json(stage.paths.split_counts, counts | {"personal": read_json(stage.paths.sentence_counts)["personal"]})


if __name__ == "__main__":
    run(main)
