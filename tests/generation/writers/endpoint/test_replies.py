"""Finding the sentences in a chat model's reply."""

import pytest

from wordpin.generation.writers.endpoint.replies import sentences_in
from wordpin.text.detokenise import detokenise

PLAIN = "The music was loud."


@pytest.fixture
def found_in(constraints_of):
    def build(reply, is_cut_off=False, words="music"):
        return list(map(detokenise, sentences_in(reply, is_cut_off, constraints_of(words=words))))

    return build


@pytest.mark.parametrize(
    "reply",
    [
        f'Sure! Here is a sentence with "music":\n\n"{PLAIN}"\n\nLet me know if you want more music.',
        f"Sure, here is a sentence with music.\n{PLAIN}",
        f"Here's one: “{PLAIN}”",
        f"**Sentence:** {PLAIN} (4 words)",
        "1. The **music** was loud.\r\nThis sentence uses the word music.",
        f"Certainly! {PLAIN}",
        f"- {PLAIN}",
        f"> *{PLAIN}*",
        f"The user wants music here.</think>{PLAIN}",
        f"```\n{PLAIN}\n```",
        f"I'm sorry, but I cannot help with music.\n{PLAIN}",
    ],
)
def test_only_the_sentence_is_taken_from_a_reply(found_in, reply):
    assert found_in(reply) == [PLAIN]


def test_sentences_are_told_apart_and_one_that_was_cut_off_is_dropped(found_in):
    assert found_in(f"Dr. Lee likes music! {PLAIN} And the music", True) == ["Dr. Lee likes music!", PLAIN]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Let me know if it rains.", "let me know"),
        ("For example: cats purr.", ":"),
        ("Sure, the music was loud.", "music"),
        ("Here is the music for 10:30 today.", "music"),
    ],
)
def test_a_sentence_that_only_looks_like_a_remark_stays(found_in, text, words):
    assert found_in(text, words=words) == [text]
