"""Builds the vocabulary on train, with GloVe's vectors where they are configured."""

import polars as pl
from safetensors.numpy import save

from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.readers.glove import read_glove
from wordpin.corpus.settings import VocabularySettings
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_bytes, write_json


def main(stage: Stage) -> None:
    settings = stage.read("vocabulary", VocabularySettings)
    vocabulary = build_vocabulary(pl.scan_parquet(stage.paths.split("train")), settings.min_count)
    vocabulary.save(stage.paths.vocabulary)
    summary: dict[str, object] = {"size": len(vocabulary)}
    if settings.glove:
        vectors, summary["glove"] = read_glove(stage.paths.glove, settings.glove.files, vocabulary)
        write_bytes(stage.paths.vectors, save({"vectors": vectors}))
    write_json(stage.paths.vocabulary_summary, summary)


if __name__ == "__main__":
    run(main)
