"""Text as mail programs, chats and other tools export it gives the same sentences as clean text."""

import json

import pytest

from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Tokeniser

CLEAN = "The heater stopped last night. We'd like a café visit."
MAIL = "On Tue, 4 Mar 2025 at 09:12, Help Desk wrote:"


@pytest.fixture
def read(wordpin, tmp_path):
    def preview(texts, *flags):
        (path := tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return wordpin("preview", path, "-n", 0, "--json", *flags)

    return preview


def tokens_of(result):
    return [" ".join(row["tokens"]) for row in result.rows]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("'", "’").encode().decode("cp1252"),
        CLEAN.replace("'", "’").encode().decode("latin-1"),
        f"<html><head><title>Re</title><style>p {{ margin: 0 }}</style></head><body>{CLEAN}<!-- form --></body></html>",
        "<table><tr><td>The heater stopped last night.</td><td>We&#39;d like a caf&eacute; visit.<o:p></o:p></td></tr>",
        f"<body><div>{CLEAN}</div><div>{MAIL}</div><blockquote>We have posted a new one.</blockquote></body>",
        "The [heater](https://example.org/a) stopped **last night**.\n\n```\nx = 1\n```\n\n- We'd like a `café` visit.",
        "The <https://example.org/a|heater> stopped last night. :fire::+1: We'd like a <#C01|café> visit.",
        f"{CLEAN}\n\n{MAIL}\n> We have posted a new one and it\n> should come soon.",
        f"{MAIL}\n> We have posted a new one.\n> It is red.\n> It is big.\n\n{CLEAN}",
        f"{CLEAN}\n\n-----Original Message-----\nFrom: Help Desk\nSubject: Heater\n\nWe have posted a new one.",
        CLEAN.replace(". ", "._x000D_\n"),
    ],
)
def test_an_export_gives_the_sentences_of_its_clean_text(read, text):
    assert tokens_of(read([text])) == tokens_of(read([CLEAN])) != []


@pytest.mark.parametrize(
    "text",
    [
        "What the f**k is this s**t about?",
        "It was `` fine '' and `odd' at 10:30:15 today.",
        "Sie wählt die größte Tür.",
        "She took the pen, and then she wrote:\nWe are all well.",
        "Add a <style> tag to the page, and it works.",
        "I rate it > 5 and < 9, so see it.",
    ],
)
def test_prose_that_resembles_markup_keeps_its_words(read, text):
    assert list(filter(str.isalnum, "".join(tokens_of(read([text]))))) == list(filter(str.isalnum, text.lower()))


def test_a_tag_that_markdown_only_mentions_swallows_nothing(read):
    assert tokens_of(read(["Add a <script> tag, and **it works**."])) == ["add a < script > tag , and it works ."]


def test_quoted_mail_is_counted_as_dropped_and_own_lines_keep_their_numbers(wordpin, tmp_path):
    (path := tmp_path / "a.csv").write_text(f'text\n"It works now.\nThank you all.\n\n{MAIL}\n> We sent a cable."\n')
    result = wordpin("preview", path, "--json")
    assert [row["own_line"] for row in result.rows] == [2, 3] and "Dropped: quoted (1)" in result.err


@pytest.mark.parametrize(
    "tag",
    ["<PERSON>", "<PHONE_NUMBER>", "[PERSON 2]", "[US_SSN]", "{{name}}", "[**Name 12**]", "XXXX XXXX", "<@U04QX7B>"],
)
@pytest.mark.parametrize("frame", ["I spoke to {} at noon.", "<body>I spoke to {} at noon.</body>"])
def test_an_anonymisers_tag_is_a_placeholder(read, tag, frame):
    assert tokens_of(read([frame.format(tag)])) == ["i spoke to <unk> at noon ."]


@pytest.mark.parametrize(
    "line",
    [
        "3/4/25, 9:1{} AM - Robin: Did you feed the cat?",
        "[2025-03-04 09:1{}:00] Robin: Did you feed the cat?",
        "- intent: book_table_{}",
        "get me a table for [four](party_size) at {}",
        '{{"ImportId": "QID{}"}}',
        "level=error code={} the request failed",
    ],
)
def test_much_that_is_not_prose_stops_a_preview_with_examples(read, line):
    prose, other = [f"We had {count} good meals here." for count in range(30)], list(map(line.format, range(9)))
    stopped = read(other + prose)
    assert stopped.status == 2 and "23% of the sentences are not prose" in stopped.err and "a.jsonl:3 '" in stopped.err
    assert read(other[:2] + prose).status == 0


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L'eau qu'il boit aujourd'hui.", "l' eau qu' il boit aujourd'hui ."),
        ("it", "Un'amica dell'isola.", "un' amica dell' isola ."),
        ("en", "D'Arcy can't go.", "d'arcy can't go ."),
    ],
)
def test_the_word_after_an_elision_is_a_token_in_corpora_and_requests(read, language, text, tokens):
    tokeniser = Tokeniser(language=language)
    assert tokens_of(read([text], "--language", language)) == [" ".join(tokeniser(text))] == [tokens]
    assert detokenise(tokeniser.cased(text)) == text
    assert not any(token.endswith("'") for token in Tokeniser(language=language, version=2)(text))
