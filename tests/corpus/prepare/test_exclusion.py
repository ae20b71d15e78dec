import re

import pyarrow.parquet as pq
import pytest

from wordpin.corpus.prepare.exclusion import Exclusions
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.errors import UserError


def test_documents_are_excluded_by_file_line_or_id(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / f"in/{name}.txt").write_text(f"First of {name} here. More of it {name}!\nSecond of {name} here.\n")

    def kept(*exclude):
        documents = read_documents(tmp_path / "in", "*", ReadSettings())
        counts = write_sentences(documents, [], SentenceSettings(), tmp_path / "out", listed := Exclusions(exclude))
        listed.require_unmoved(tmp_path / "lines.json")
        return counts["dropped"]["excluded"], pq.read_table(tmp_path / "out").to_pydict()

    last = kept()[1]["document"][-1]
    count, table = kept("a.txt", "b.txt:1", f"doc-{last:016x}")
    assert (count, table["text"]) == (6, ["Second of b here.", "First of c here.", "More of it c!"])
    [lasting] = re.findall(r"b\.txt:1 is now (doc-\w+)", capsys.readouterr().err)
    (tmp_path / "in/b.txt").write_text("A new line on top.\n" + (tmp_path / "in/b.txt").read_text())
    assert kept("a.txt", "c.txt", lasting)[1]["text"] == ["A new line on top.", "Second of b here."]
    with pytest.raises(UserError, match=r"no document matches 'b\.txt:4'"):
        kept("a.txt", "b.txt:4")


def test_an_exclusion_by_line_never_moves_to_another_document(tmp_path):
    def run(text):
        (tmp_path / "a.txt").write_text(text)
        documents, exclusions = (
            read_documents(tmp_path / "a.txt", "*", ReadSettings(document="paragraph")),
            Exclusions(["a.txt:2"]),
        )
        counts = write_sentences(documents, [], SentenceSettings(), tmp_path / "out", exclusions)
        exclusions.require_unmoved(tmp_path / "lines.json")
        return counts["dropped"]["excluded"]

    text = "It began on one line.\nIt ended on the next.\n\nThis one stays here.\n"
    assert run(text) == run(text + "\nAnd so does this.") == 2
    with pytest.raises(UserError, match=r"a\.txt:2 was doc-\w+, and is now doc-"):
        run("New text\non top.\n\n" + text)
