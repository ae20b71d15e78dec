import json

import pytest

from tests.corpus.samples import BOOK


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        (
            "a.txt",
            "It rained <i>all</i> day and\nall night. We stayed in\nand read. “So did I.”\nThen we slept.",
            [1, 2, 3, 4],
        ),
        ("a.csv", 'note,text\n"a\nb","It rained hard.\\nWe stayed in.\n\nThen we slept."', [3, 3, 5]),
        ("a.jsonl", "\n" + json.dumps({"text": "It rained hard.\nWe stayed in."}), [2, 2]),
        ("a.txt", BOOK, [7, 9]),
    ],
    ids=["prose", "cell", "json", "book"],
)
def test_a_sentence_knows_its_own_line(preview, name, content, lines):
    assert [row["own_line"] for row in preview(name, content, "--document", "file").rows] == lines
