"""Fetches word vectors, where the corpus asks for them."""

from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import Location
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    glove = stage.settings["glove"] or {}
    hashes = fetch(stage.read("glove", Location), stage.paths.glove) if glove else {}
    write_json(
        stage.paths.glove_record, {"sha256": hashes, "licence": glove.get("licence"), "credit": glove.get("credit")}
    )


if __name__ == "__main__":
    run(main)
