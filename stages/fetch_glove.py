"""Fetches word vectors."""

from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import Location
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    glove = stage.read("glove", Location)
    hashes = fetch(glove, stage.paths.glove)
    write_json(stage.paths.glove_record, {"sha256": hashes, "licence": glove.licence, "credit": glove.credit})


if __name__ == "__main__":
    run(main)
