import pytest

from wordpin.errors import UserError
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.gaps import Gaps
from wordpin.generation.request import Request
from wordpin.generation.writers.model_info import info_without_corpus

PUT_OFF = {"words": ["put", "off"], "gaps": [0, 3, 0], "length": (3, 12)}
PLENTY = {"words": ["plenty of"], "gaps": [0, 3], "length": (3, 12)}


def constraints_of(request):
    return registry.parse(Request.of(request).values, info_without_corpus(4))


@pytest.mark.parametrize(
    ("request_", "text", "is_met"),
    [
        (PUT_OFF, "We put the trip off.", True),
        (PUT_OFF, "We put off the trip.", False),
        (PUT_OFF, "Off we put it.", False),
        (PUT_OFF, "We put it, sadly, off.", False),
        (PUT_OFF, "We put it down and then ran off.", False),
        (PUT_OFF | {"gaps": [0, 8, 0]}, "We put it, very sadly indeed, off.", True),
        (PLENTY, "We have plenty of time.", True),
        (PLENTY, "That we have plenty of.", False),
    ],
)
def test_the_check_and_the_steering_agree(request_, text, is_met):
    constraints = constraints_of(request_)
    assert (constraints.fault(text) is None) == is_met
    assert constraints[Gaps].follows_throughout(tuple(constraints.info.tokeniser.cased(text))) == is_met


def test_gaps_that_do_not_fit_the_pins_are_refused():
    with pytest.raises(UserError, match="must be the only pinned words"):
        constraints_of(PUT_OFF | {"words": ["put", "off", "trip"]})


def test_a_writer_fills_them(tuned):
    [answer] = tuned.answer([{"words": ["the", "was"], "gaps": [0, 3, 3], "n": 2}])
    assert answer["sentences"]
    for sentence in answer["sentences"]:
        first, second = (pin["position"] for pin in sentence["pins"])
        assert [pin["word"] for pin in sentence["pins"]] == ["the", "was"] and 2 <= second - first <= 4
