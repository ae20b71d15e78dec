"""Builds the vocabulary on train, with GloVe's vectors where they are configured."""

import polars as pl
from safetensors.numpy import save

from wordpin.corpus.counting import build_vocabulary
from wordpin.corpus.glove import read_glove
from wordpin.corpus.settings import VocabularySettings
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_bytes, write_json


def main(stage: Stage) -> None:
    settings, folder = stage.read("vocabulary", VocabularySettings), stage.data / "vocabulary"
    vocabulary = build_vocabulary(pl.scan_parquet(stage.data / "splits/train.parquet"), settings.min_count)
    vocabulary.save(folder / "vocabulary.parquet")
    summary: dict[str, object] = {"size": len(vocabulary)}
    if settings.glove:
        vectors, summary["glove"] = read_glove(stage.data / "glove/files", settings.glove.files, vocabulary)
        write_bytes(folder / "vectors.safetensors", save({"vectors": vectors}))
    write_json(folder / "summary.json", summary)


if __name__ == "__main__":
    run(main)
