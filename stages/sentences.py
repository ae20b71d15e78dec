"""Reads the raw files into tokenised sentences."""

from wordpin.console import say
from wordpin.corpus.readers import read_documents
from wordpin.corpus.records import BadRecords
from wordpin.corpus.sentences import write_sentences
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    read = stage.read("read", ReadSettings)
    bad, settings = BadRecords(read.skip_bad_records), stage.read("sentences", SentenceSettings)
    documents = read_documents(stage.paths.source, stage.settings["files"], read, bad)
    exclude = stage.settings["exclude"]
    counts = write_sentences(documents, list(read.labels), settings, stage.paths.sentences, exclude, read.language)
    write_json(stage.paths.sentence_counts, counts | {"skipped": {"records": bad.records, "lines": bad.lines}})
    if bad.records:
        say(bad.summary())


if __name__ == "__main__":
    run(main)
