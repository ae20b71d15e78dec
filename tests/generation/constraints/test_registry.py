"""Every constraint's check of a finished text, without any writer."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from wordpin.cli.request_flags import add_request_flags
from wordpin.errors import UserError
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Constraint
from wordpin.generation.request import Request
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Tokeniser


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
        ({"ban": "café"}, "The cafeteria is shut.", "The cafe is shut."),
        ({"ban": "naive"}, "She is a native.", "She is naïve."),
        ({"ban": "e-mail"}, "Send me a mail.", "Send me an email."),
        ({"ban": "email me"}, "Please e-mail her.", "Please e-mail me."),
        ({"ban": "hell"}, "He'll come.", "What the hell."),
        ({"words": "C++"}, "We all write in C++, too.", "We all write in C + + too."),
        ({"words": "C#@4"}, "We write in C# today.", "We write in C today."),
        ({"words": ".NET", "length": 5}, "We write for .NET.", "We write. NET."),
        ({"words": "f(x)", "length": 4}, "We use f(x).", "We use f (x)."),
        ({"words": "(s)he"}, "We know that (s)he came.", "We know that (s) he came."),
        ({"words": "goin'", "length": 5}, "We are goin' home.", "We are goin ' home."),
        ({"words": "ann@example.org|mail"}, "Please write to ann@example.org.", "Please write to her."),
        ({"words": "20°C"}, "It is 20°C outside.", "It is 20 ° C outside."),
        ({"words": "ann@example.org"}, "Please write to ann@example.org.", "Please write to bob@example.org."),
        ({"words": "ann@example.org@3"}, "Write to ann@example.org now.", "Do write to ann@example.org."),
        ({"starts_with": "in the end,"}, "In the end, we left.", "In the end we all left."),
        ({"starts_with": "The US"}, "The US is very large.", "The us is very large."),
        ({"starts_with": "We", "allow": ["like", "tea"]}, "We like tea.", "Tea we like."),
    ],
)
def test_a_text_is_judged_by_its_words_alone(constraints_of, request_, meets, breaks):
    constraints = constraints_of(**request_)
    assert constraints.fault(meets) is None
    assert constraints.fault(breaks)


def test_the_discriminator_must_give_a_label_more_than_the_threshold(info):
    info = replace(info, classify=lambda texts, _: np.array([[1 - float(text), float(text)] for text in texts]))
    constraints = registry.parse({"labels": {"mood": "sad"}, "length": (1, 1)}, info)
    assert [bool(constraints.fault(text)) for text in ("0.6", "0.61")] == [True, False]


def test_a_threshold_of_null_follows_each_attribute_and_a_number_does_not(info):
    info = replace(info, attributes={"stars": list("12345"), "mood": ["glad", "sad"]})
    assert replace(info, threshold=None).thresholds == {"stars": 0.3, "mood": 0.6}
    assert replace(info, threshold=0.3).thresholds == {"stars": 0.3, "mood": 0.3}


def test_an_alternative_that_holds_a_banned_word_is_dropped(constraints_of):
    constraints = constraints_of(words=["film's|movie's"], ban=["film"])
    assert constraints.fault("The movie's end came.") is None
    with pytest.raises(ValueError, match="both pinned and banned"):
        constraints_of(words=["film's"], ban=["film"])


def test_accents_tell_words_apart_in_french(info):
    info = replace(info, tokeniser=Tokeniser(language="fr"), is_english=False)
    constraints = registry.parse({"ban": ("où",)}, info)
    assert not constraints.fault("Thé ou café ?") and constraints.fault("Où est le café ?")


@pytest.mark.parametrize(
    ("request_", "meets", "breaks", "fault"),
    [
        ({}, "I hated an awful plot.", "I hated a awful plot.", '"a" and "an"'),
        ({}, "Plan A is the best.", "A awful plan is the best.", '"a" and "an"'),
        ({"words": ["a@3", "awful@4"]}, "I hated a awful plot.", "I hated a awful plot and a ending.", '"a" and "an"'),
        ({"words": "("}, "I hated (much of) it.", "I hated (much of it.", "open"),
        ({}, "I hated much of it.", "I hated (much of) it.", "not pinned"),
        ({}, "I hated the plot!", "I hated the plot", "closing mark"),
        ({"words": "plot", "length": "4-5"}, "I hated the plot.", "I really hated the plot", "closing mark"),
        ({"words": "plot@4", "length": 4}, "I hated the plot", "I hated (the", "pinned word"),
        ({}, "That is what I was thinking of.", "This is a film which is one of.", "mid-phrase"),
        ({}, "Let us try plan A.", "These are films that are worth a.", "mid-phrase"),
        ({"words": '"'}, 'They said it was "worth it".', 'They said it was "worth a".', "mid-phrase"),
        ({}, "It is from the 1990s.", "It is not worth the...", "mid-phrase"),
        ({}, "It is good and epic.", "It is good andepic.", "made-up"),
        ({}, "I've never seen a well-made neighbour's film.", "I'veneverseen such a film.", "made-up"),
        ({"words": "towaste"}, "We have no towaste here.", "We have no towaste ortime.", "made-up"),
        ({}, "The plot was dull and the cast was warm.", "The plot was dull and the plot was warm.", "loop"),
    ],
)
def test_a_written_sentence_keeps_every_promise(info, request_, meets, breaks, fault):
    constraints = registry.parse_for_writing(Request.of(request_).values, info)
    assert constraints.fault(meets) is None
    assert fault in constraints.fault(breaks)
    constraints.remember(constraints.candidates([meets])[0])
    assert "repeated" in constraints.fault(meets)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"words": ["the@1", "plot@2"], "ban": "the plot"}, "without forming a banned phrase"),
        ({"words": ["the|a@1", "dull@2", "plot@3"], "ban": ["the dull", "a dull plot"]}, "banned phrase"),
        ({"starts_with": "the", "words": "plot@2", "ban": "the plot"}, "banned phrase"),
        ({"words": ["was@2", "dull plot", "warm cast"], "length": 5}, "do not fit"),
        ({"starts_with": "The plot", "words": "cast@2"}, "both need position 2"),
        ({"starts_with": "The plot was", "length": 2}, "needs position 3"),
        ({"starts_with": "The plot", "ban": "plot"}, "is banned"),
        ({"words": "music@3.5"}, "position of 'music'"),
    ],
)
def test_the_impossible_is_refused_with_no_writer_in_sight(info, request_, reason):
    with pytest.raises(ValueError, match=reason):
        registry.parse_for_writing(Request.of(request_).values, info)


def test_alternatives_that_can_avoid_a_ban_are_not_refused(info):
    values = Request.of({"words": ["the|a@1", "plot@2"], "ban": "the plot", "length": 5}).values
    assert registry.parse_for_writing(values, info).fault("A plot is needed.") is None


def test_numpy_numbers_and_any_iterable_will_do():
    request = Request.of({"words": {"a": np.int64(2)}, "ban": iter(np.array(["b"])), "n": np.int32(3)})
    assert (request.constraints_as_json, request.n) == ({"words": [["a", 2]], "ban": ["b"]}, 3)


@dataclass(frozen=True)
class MaxLetters(Constraint):
    """The recipe for a new constraint."""

    key, value_type, expects = "max_letters", int, "a whole number"
    limit: int | None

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


def test_a_new_constraint_is_one_class_its_registration_and_its_flag(bundle, wordpin, request, monkeypatch):
    def add_flags(parser):
        add_request_flags(parser)
        parser.add_argument("--max-letters", type=int)

    monkeypatch.setattr("wordpin.cli.generate.add_request_flags", add_flags)
    registry.REQUEST_KEYS.append(MaxLetters)
    request.addfinalizer(registry.REQUEST_KEYS.pop)
    rows = wordpin("generate", "--model", bundle, "--word", "plot", "--max-letters", 4, "--json").rows
    assert [max(map(len, row["tokens"])) for row in rows] == [4] * 5
    assert rows[0]["receipt"]["request"]["max_letters"] == 4


@pytest.mark.parametrize(
    ("probabilities", "is_met"), [([0.35, 0.3, 0.15, 0.1, 0.1], True), ([0.35, 0.45, 0.1, 0.1, 0], False)]
)
def test_the_value_that_is_asked_for_must_be_the_likeliest(info, probabilities, is_met):
    stars = {"attributes": {"stars": list("12345")}, "threshold": None}
    info = replace(info, **stars, classify=lambda texts, attribute: np.array([probabilities] * len(texts)))
    fault = registry.parse(Request.of({"labels": {"stars": 1}}).values, info).fault("The soup was cold.")
    assert fault == (None if is_met else "had a likelier value of stars than the wanted one")


def test_an_address_is_written_only_if_pinned(info):
    assert "address" in registry.parse({}, info).fault("We saw it at www.example.org last night.")
    pinned = Request.of({"words": "www.example.org"}).values
    assert not registry.parse(pinned, info).fault("We saw it at www.example.org last night.")


@pytest.mark.parametrize("typed", ["[id]", "#fail", "www.example.org"])
def test_a_tag_at_the_start_comes_as_it_was_typed(constraints_of, typed):
    constraints = constraints_of(words=typed)
    drafted = detokenise([*constraints.plan.pins[0].options[0], "is", "dull", "."])
    assert constraints.printed(drafted) == f"{typed} is dull."
    assert constraints.printed("(Idle) is dull.") == "(Idle) is dull."


def test_a_value_is_matched_in_any_case_and_a_wrong_one_gets_the_nearest(info):
    info = replace(info, attributes={"intent": ["Refund_Late", *(f"other_{number}" for number in range(70))]})
    assert registry.parse({"labels": {"Intent": "REFUND_late"}}, info).plan.labels == {"intent": "Refund_Late"}
    with pytest.raises(UserError, match="nearest of its 71 values: Refund_Late, "):
        registry.parse({"labels": {"intent": "refund late"}}, info)
