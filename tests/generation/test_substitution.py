from dataclasses import replace

import pytest

from tests.generation.conftest import FixedWriter
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.generation.substitution import Substitution
from wordpin.generation.writers.rules import SearchRules

STAND_INS = {"sarnift": "tent", "ozzik": "tent"}


@pytest.fixture
def written(info):
    def write(texts, **request):
        service = Service(FixedWriter(replace(info, stand_ins=STAND_INS), texts, 0.1, SearchRules()), "digest")
        return service.answer(Request.of({"length": (3, 9), **request})).sentences

    return write


def test_the_sentence_is_written_for_the_noun_and_gets_the_term(written):
    sentences = written(["We pitched a tent.", "Tent poles were cheap.", "We ate the ozzik."], words="ozzik")
    assert {each.text for each in sentences} == {"We pitched an ozzik.", "Ozzik poles were cheap."}
    assert all(each.receipt["request"]["words"] == [["ozzik", None]] for each in sentences)


def test_the_term_takes_the_nouns_position_and_the_request_is_checked_again(written):
    [sentence] = written(["A tent was cheap.", "The cheap tent fell."], words="sarnift@2")
    assert (sentence.text, sentence.pins[0]["position"]) == ("A sarnift was cheap.", 2)
    assert not written(["A tent was cheap."], words="sarnift", ban="a sarnift")


@pytest.mark.parametrize(
    "request_",
    [
        {"words": "plot"},
        {"words": "the sarnift"},
        {"words": "sarnift", "meaning": {"sarnift": "a boat"}},
        {"words": "sarnift", "ban": "tent"},
        {"words": ["sarnift", "tent"]},
        {"words": ["sarnift", "ozzik"]},
    ],
)
def test_a_term_stands_for_itself_where_a_noun_would_change_the_request(info, request_):
    assert Substitution.of(Request.of(request_).values, replace(info, stand_ins=STAND_INS)) is None
