import textwrap

import pytest

SENTENCES = [f"The {n}th guest {'slowly ' * (n % 7)}came home and told us of it" for n in range(4, 40)]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("paragraph", [(1, "a\nb\n"), (4, "c")]),
        ("line", [(1, "a\n"), (2, "b\n"), (4, "c")]),
        ("file", [(1, "a\nb\n \nc")]),
    ],
)
def test_what_a_document_is_in_plain_text(read, document, expected):
    assert [(d.line, d.text) for d in read("a.txt", "a\r\nb\r\n \r\nc", document=document)] == expected


def test_text_without_blank_lines_is_cut_between_sentences(read):
    text = "The old road ran down to meet Mr.\nHale at the river.\n" * 200
    documents = read("a.txt", text, document="paragraph")
    assert len(documents) > 3
    assert all(document.text.endswith("river.\n") for document in documents)
    assert "".join(document.text for document in documents) == text


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("\n".join(SENTENCES), ""),
        ("\n".join(SENTENCES).lower(), ""),
        (".\r\n".join(SENTENCES) + ".", " ."),
        (textwrap.fill(". ".join(SENTENCES) + ".", 70), " ."),
        (textwrap.fill(". ".join(SENTENCES) + ".", 30).lower(), " ."),
    ],
    ids=["lines", "small letters", "lines with stops", "wrapped", "narrow"],
)
def test_lines_and_wrapped_prose_are_told_apart(read_sentences, text, mark):
    assert [found for found, _ in read_sentences("a.txt", text)] == [sentence.lower() + mark for sentence in SENTENCES]
