"""From a request to a grammar and a prompt, and from a reply to sentences."""

import json
import random
import re
from dataclasses import replace

import pytest

from tests.generation.constraints.test_checks import INFO
from wordpin.generation.constraints import registry
from wordpin.generation.request import Request
from wordpin.generation.writers.endpoint.grammar import grammar_of
from wordpin.generation.writers.endpoint.prompts import messages_for
from wordpin.generation.writers.endpoint.replies import sentences_in
from wordpin.text.detokenise import detokenise

PLAIN = "The music was loud."


def constraints_of(**request):
    return registry.parse(Request.of(request).values, replace(INFO, usual_lengths=(4, 9)))


def found_in(reply, is_cut_off=False, words="music"):
    return list(map(detokenise, sentences_in(reply, is_cut_off, constraints_of(words=words))))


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
def test_only_the_sentence_is_taken_from_a_reply(reply):
    assert found_in(reply) == [PLAIN]


def test_sentences_are_told_apart_and_one_that_was_cut_off_is_dropped():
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
def test_a_sentence_that_only_looks_like_a_remark_stays(text, words):
    assert found_in(text, words=words) == [text]


def drawn_from(grammar, draw):
    """A text that the grammar allows, with "cats" for any free word."""
    rules = dict(line.split(" ::= ") for line in grammar.splitlines())
    if rules["word"].startswith("["):
        rules["word"] = '"cats"'

    def expanded(symbols):
        ways = [""]
        while symbols and (symbol := symbols.pop(0)) != ")":
            if symbol == "|":
                ways.append("")
            elif symbol == "(":
                inner = expanded(symbols)
                is_left_out = symbols[:1] == ["?"] and symbols.pop(0) and draw.random() < 0.5
                ways[-1] += "" if is_left_out else inner
            else:
                ways[-1] += json.loads(symbol) if symbol[0] == '"' else f"<{symbol}>"
        return draw.choice(ways)

    def named(name):
        text = expanded(re.findall(r'"(?:\\.|[^"\\])*"|\w+|\S', rules[name]))
        return re.sub(r"<(\w+)>", lambda match: named(match[1]), text)

    return named("root")


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"words": ["dog", "frisbee", "catch"], "length": "5-7"},
        {"words": ["run|ran@3", "special effects", "C++"], "length": 8},
        {"words": ["we@1", "left@4", "home@9"], "length": 9, "count": "words"},
        {"words": list("bcdefgh"), "length": "8-10"},
        {"words": ["café", "Paris"], "starts_with": 'He said "no" and', "length": "9-12"},
        {"words": "music", "allow": ["a", "an", "and", "ant", "it's"]},
    ],
)
def test_whatever_a_grammar_allows_meets_its_request(asked):
    constraints, draw = constraints_of(**asked), random.Random(0)
    grammar = grammar_of(constraints, list(constraints.plan.pins))
    texts = {drawn_from(grammar, draw) for _ in range(60)}
    assert len(texts) > 10 and {text: constraints.fault(text) for text in texts} == dict.fromkeys(texts)


@pytest.mark.parametrize("words", [["?"], ["the plot@1", "plot was@2"]])
def test_a_request_that_no_grammar_fits_goes_without(words):
    constraints = constraints_of(words=words)
    assert grammar_of(constraints, list(constraints.plan.pins)) is None


def test_a_prompt_has_all_that_was_asked_for():
    constraints = constraints_of(words=["book@3", "run|ran"], pos={"book": "verb"}, ban="film", labels={"mood": "sad"})
    assert messages_for(constraints, list(constraints.plan.pins), [])[-1]["content"] == (
        'Write a sentence of 5 to 8 words that uses "book" and either "ran" or "run". Word number 3 is "book". '
        'Use "book" as a verb. Its mood is clearly "sad". Do not use: film.'
    )
