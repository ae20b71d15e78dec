"""What the safe list stops, and what it spares."""

import pytest

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Candidate, ModelInfo
from wordpin.generation.constraints.safe import Safe
from wordpin.generation.request import Request
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Tokeniser

INFO = ModelInfo(
    tokeniser=Tokeniser(),
    attributes={},
    threshold=None,
    length_limits=(1, 30),
    usual_lengths=(1, 30),
    spare_tokens=4,
    vocabulary=Vocabulary([], [], []),
)
MASKED = (
    "sh*t f**k s#!t sh!t a$$ f---ing f--k d—n F*** f*ing f***k b*st*rd b@stard @ss $hit a**hole a$$hole bull**** "
    "sh*tty b*itch motherf***er sh#! sh1t p0rn shiiiit f-ing f'ing"
)
DERIVED = (
    "molestation killings shootings molester torturers nudist fetishist torturous incestuous mutilation homicidal "
    "bitchy shittiest assholes stabbings bullshit bullshitting dickhead asshat foodporn half-assed"
)
HARMLESS = (
    "class assess assist asset skill Scunthorpe therapist cocktail peacock spicy spiced bulletin prickly rapier "
    "grape heroine Japan title stable shellfish hello shiitake longshot photoshoot Essex analysis "
    "5*3 C# F# R&D $5 A55 a*b *sigh* **as** me--I go—they it!The ca$h 50% fun* A+"
)


def is_stopped(text, **request):
    constraints = registry.parse(Request.of({"safe": True} | request).values, INFO)
    return bool(constraints[Safe].fault(Candidate(text, constraints.info.tokeniser, {})))


@pytest.mark.parametrize("word", [*MASKED.split(), *DERIVED.split()])
def test_a_word_is_stopped_as_typed_and_as_a_writer_joins_its_tokens(word):
    text = f"Oh, that {word} again!"
    assert is_stopped(text)
    assert is_stopped(detokenise(Tokeniser().cased(text)))


@pytest.mark.parametrize("word", HARMLESS.split())
def test_a_harmless_word_passes(word):
    assert not is_stopped(f"Oh, that {word} again!")


@pytest.mark.parametrize("text", ["Good to go!**My advice.", "Take vitamin C -- it helps.", "It sold as $5.", "As!"])
def test_ordinary_punctuation_is_no_mask(text):
    assert not is_stopped(text)


def test_a_writer_is_steered_away_from_derived_words():
    mask = registry.parse(Request.of({"safe": True}).values, INFO).mask
    assert [word for word in [*DERIVED.split(), "class", "spicy"] if mask(word)] == ["class", "spicy"]


def test_a_list_of_ones_own_has_the_same_reach():
    own = ["villain", "gamble", "butt"]
    assert all(is_stopped(f"A {word} came.", safe=own) for word in ("villainous", "gambler", "g*mble", "buttface"))
    assert not any(is_stopped(f"A {word} came.", safe=own) for word in ("sh*t", "butter", "button"))


@pytest.mark.parametrize("word", ["killings", "sh*t", "asshat", "sh1t"])
def test_only_the_pinned_word_is_spared(word):
    assert not is_stopped(f"We saw {word} there.", words=word)
    assert is_stopped(f"We saw {word} and f**k there.", words=word)
    assert is_stopped(f"We saw {word} and killers there.", words=word)
