"""The checks of finished text, with no writer in sight."""

import argparse
from dataclasses import dataclass

import numpy as np
import pytest

from wordpin.constraints import registry
from wordpin.constraints.base import Constraint, Scope
from wordpin.generator.request import Request
from wordpin.text.tokens import Tokeniser

SCOPE = Scope(
    tokeniser=Tokeniser(),
    attributes={"mood": ["glad", "sad"]},
    threshold=0.6,
    length_limits=(1, 30),
    usual_lengths=(1, 30),
    spare_tokens=4,
    trained_on=lambda rows: [row == ["we", "saw", "it", "."] for row in rows],
)


def constraints_of(**request):
    return registry.parse(Request.of(request).values, SCOPE)


@pytest.mark.parametrize(
    ("request_", "meets", "breaks"),
    [
        ({"words": "music@3"}, "Well, music helps us.", "Well music helps us."),
        ({"words": "run|ran"}, "We ran a mile.", "We were running there."),
        ({"words": "the end"}, "It was the end of it.", "It was the sad end of it."),
        ({"words": ["very", "very"]}, "It is very very good here.", "It is very good here too."),
        ({"words": ["a|b", "a"]}, "We have a b in there.", "We have a c in there."),
        ({"words": "good--bad"}, "It is good — bad, I mean to say.", "It is good, bad, I mean to say."),
        ({"length": "3-4"}, "We like it.", "We do like it."),
        ({"ban": "rosemary"}, "Rosemarys grow.", "Rosemary's baby cries."),
        ({"ban": "half"}, "It halves.", "It is half-baked."),
        ({"ban": "sci-fi"}, "Sci is short.", "Sci-fi's end is near."),
        ({"ban": "the end"}, "The bitter end.", "At the end."),
        ({"allow": ["we", "like"], "words": "tea"}, "We like, we like tea!", "We do like tea!"),
        ({"words": "US"}, "They left the US today.", "They left us here today."),
        ({"words": "May|may"}, "We may go home.", "We can go home."),
        ({"words": "run", "inflect": True}, "We ran a mile.", "We saw a runner."),
        ({"words": "look up", "inflect": True}, "We looked up the long word.", "We looked the long word up."),
        ({"words": "run", "inflect": True, "ban": "ran"}, "She runs a mile.", "She ran a mile."),
        ({"allow": ["she", "be", "child"], "inflect": True}, "She was children.", "She has children."),
        ({"words": "music@2", "length": 3, "count": "words"}, "Well, music helps.", "Well, music helps us."),
        ({"words": "can not"}, "We can not go there.", "We cannot go there now."),
        ({"words": "vitamin C"}, "You do need more vitamin C.", "You do need more vitamin D."),
        ({}, "We saw them.", "We saw it."),
    ],
)
def test_a_text_is_judged_by_its_words_alone(request_, meets, breaks):
    constraints = constraints_of(**request_)
    assert constraints.fault(meets, {}) is None
    assert constraints.fault(breaks, {})


def test_a_label_must_exceed_the_threshold():
    constraints = constraints_of(labels={"mood": "glad"})
    assert [bool(constraints.fault("Fine.", {"mood": p})) for p in (0.6, 0.61)] == [True, False]


def test_an_alternative_that_holds_a_banned_word_is_dropped():
    constraints = constraints_of(words=["film's|movie's"], ban=["film"])
    assert constraints.fault("The movie's end came.", {}) is None
    with pytest.raises(ValueError, match="both pinned and banned"):
        constraints_of(words=["film's"], ban=["film"])


def test_numpy_numbers_and_any_iterable_will_do():
    request = Request.of({"words": {"a": np.int64(2)}, "ban": iter(np.array(["b"])), "n": np.int32(3)})
    assert (request.constraints_as_json, request.n) == ({"words": [["a", 2]], "ban": ["b"]}, 3)


@dataclass(frozen=True)
class MaxLetters(Constraint):
    """The recipe of docs/architecture.md."""

    key, value_type, expects = "max_letters", int, "a whole number"
    limit: int | None

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser):
        parser.add_argument("--max-letters", type=int)

    @classmethod
    def parse(cls, value, earlier):
        return cls(value)

    @property
    def masks(self):
        return self.limit is not None

    def permits(self, token):
        return self.limit is None or len(token) <= self.limit

    def fault(self, candidate):
        return None if all(map(self.permits, candidate.tokens)) else "held a long word"


def test_a_new_constraint_is_one_class_and_its_registration(bundle, wordpin, request):
    registry.CONSTRAINTS.append(MaxLetters)
    request.addfinalizer(registry.CONSTRAINTS.pop)
    rows = wordpin("generate", "--model", bundle, "--word", "plot", "--max-letters", 4, "--json").rows
    assert [max(map(len, row["tokens"])) for row in rows] == [4] * 5
    assert rows[0]["receipt"]["request"]["max_letters"] == 4
