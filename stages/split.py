"""Deduplicates, samples, and splits into train, dev and test."""

from wordpin.corpus.settings import SplitSettings
from wordpin.corpus.split import write_splits
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    sentences, folder = stage.data / "sentences/sentences.parquet", stage.data / "splits"
    write_json(folder / "counts.json", write_splits(sentences, stage.read("split", SplitSettings), folder))


if __name__ == "__main__":
    run(main)
