"""Fetches a corpus's raw files."""

from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import Location
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    source = stage.read("source", Location)
    hashes = fetch(source, stage.paths.source)
    write_json(stage.paths.source_record, {"sha256": hashes, "licence": source.licence, "credit": source.credit})


if __name__ == "__main__":
    run(main)
