"""Reads the raw files into tokenised sentences."""

from wordpin.console import say
from wordpin.corpus.prepare.exclusion import Exclusions
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.readers.records import BadRecords
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.inference.hub.files import find_model
from wordpin.paths import NAMES
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    read = stage.read("read", ReadSettings)
    bad, settings = BadRecords(read.skip_bad_records), stage.read("sentences", SentenceSettings)
    documents = read_documents(stage.paths.source, stage.settings["files"], read, bad)
    forgotten = stage.settings["forgotten"]
    exclusions = Exclusions(stage.settings["exclude"], forgotten.get("documents", ()))
    keys, labels = (int(key, 16) for key in forgotten.get("keys", ())), list(read.labels)
    names = None
    if read.personal_names:
        from wordpin.inference.hub.names import NameRecogniser  # it needs torch

        names = NameRecogniser(find_model(read.personal_names), NAMES / stage.corpus)
    counts = write_sentences(
        documents,
        labels,
        settings,
        stage.paths.sentences,
        exclusions,
        read.language,
        keys,
        read.personal,
        names,
        read.region,
    )
    exclusions.require_unmoved(stage.paths.metric("excluded_lines.json"))
    write_json(stage.paths.sentence_counts, counts | {"skipped": {"records": bad.records, "lines": bad.lines}})
    if bad.records:
        say(bad.summary())


if __name__ == "__main__":
    run(main)
