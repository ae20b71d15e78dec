import json

import pytest

from tests.corpus.samples import BOOK, texts


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.txt", BOOK, []),
        ("a.txt", BOOK * 2, ["--document", "paragraph"]),
        ("a.txt", BOOK, ["--document", "file"]),
        ("a.jsonl", json.dumps({"text": BOOK}), []),
    ],
    ids=["lines", "two books", "file", "cell"],
)
def test_a_header_and_a_licence_are_not_the_book(preview, name, content, flags):
    result = preview(name, content, *flags)
    assert texts(result) == ["The boats lay in the mud.", "We walked out to them."]
    assert "boilerplate (" in result.err
