"""Provides fixtures that write a file and read it as a corpus."""

import pytest

from wordpin.corpus.prepare.survey import Survey
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import ReadSettings, SentenceSettings


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.fixture
def read(tmp_path):
    """Returns the documents of a file."""

    def read(name, content, pattern="*", **settings):
        return list(read_documents(written(tmp_path / name, content), pattern, ReadSettings(**settings)))

    return read


@pytest.fixture
def read_sentences(tmp_path):
    """Returns the tokens and the stars of each sentence that is kept. Its `survey` has the last call's counts."""

    def read(name, content, pattern="*", **settings):
        read.survey = Survey(ReadSettings(**settings), SentenceSettings())
        tables = read.survey.tables(written(tmp_path / name, content), pattern, None)
        rows = [row for table in tables for row in table.to_dicts()]
        return [(" ".join(row["tokens"]), row.get("label:stars")) for row in rows if not row["dropped"]]

    return read


@pytest.fixture
def preview(wordpin, tmp_path):
    """Runs `wordpin preview` on a file."""

    def preview(name, content, *flags):
        return wordpin("preview", written(tmp_path / name, content), "-n", "0", "--json", *flags)

    return preview
