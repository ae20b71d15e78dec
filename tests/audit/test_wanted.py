import gzip
import json
from pathlib import Path

import polars as pl
import pytest

from wordpin.audit.copies import files_holding
from wordpin.audit.removal_targets import find_target
from wordpin.corpus.settings import Location
from wordpin.errors import UserError
from wordpin.pipeline.params import Corpus

OWN = "The café on the hill is run by one man. I would not go back."
LINES = [OWN, "The soup was cold. I would not go back.", "Call the café.", OWN]


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("\n".join(LINES))
    return lambda target: find_target(target, "a", Corpus(source=Location(path="a.txt")), [])


@pytest.mark.parametrize(
    ("target", "lines"),
    [(OWN.upper(), {1, 4}), ("I would not go back", {1, 2, 4}), ("a.txt:1", {1, 4}), ("a.txt", {1, 2, 3, 4})],
)
def test_every_document_with_the_whole_text_is_found_and_no_other(find, target, lines):
    assert set().union(*find(target).places.values()) == {f"a.txt:{line}" for line in lines}


def test_one_word_selects_nothing(find):
    with pytest.raises(UserError, match="No document"):
        find("soup")


@pytest.mark.parametrize("line", [1, 3])
def test_copies_are_found_however_they_were_stored(find, line):
    text, folder = LINES[line - 1], Path("copies")
    folder.mkdir()
    (folder / "a.json").write_text(json.dumps({"note": f"Seen:\n{text}"}))
    (folder / "b").write_bytes(gzip.compress(text.encode()))
    pl.DataFrame({"review": [text]}).write_parquet(folder / "c")
    (folder / "other").write_text(LINES[1])
    assert [path.name for path in files_holding(find(f"a.txt:{line}"), [folder])] == ["a.json", "b", "c"]
