"""A request as a GBNF grammar."""

import json
import random
import re

import pytest

from wordpin.generation.writers.endpoint.grammar import grammar_of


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
def test_whatever_a_grammar_allows_meets_its_request(constraints_of, asked):
    constraints, draw = constraints_of(**asked), random.Random(0)
    grammar = grammar_of(constraints, list(constraints.plan.pins))
    texts = {drawn_from(grammar, draw) for _ in range(60)}
    assert len(texts) > 10 and {text: constraints.fault(text) for text in texts} == dict.fromkeys(texts)


@pytest.mark.parametrize("words", [["?"], ["the plot@1", "plot was@2"]])
def test_a_request_that_no_grammar_fits_goes_without(constraints_of, words):
    constraints = constraints_of(words=words)
    assert grammar_of(constraints, list(constraints.plan.pins)) is None
