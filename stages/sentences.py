"""Reads the raw files into tokenised sentences."""

from wordpin.corpus.readers import read_documents
from wordpin.corpus.sentences import write_sentences
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.pipeline.stage import Stage, run
from wordpin.storage import write_json


def main(stage: Stage) -> None:
    read, folder = stage.read("read", ReadSettings), stage.data / "sentences"
    documents = read_documents(stage.data / "source", stage.settings["files"], read)
    settings = stage.read("sentences", SentenceSettings)
    counts = write_sentences(documents, list(read.labels), settings, folder / "sentences.parquet")
    write_json(folder / "counts.json", counts)


if __name__ == "__main__":
    run(main)
