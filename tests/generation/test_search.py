"""How the search checks, ranks and repairs drafts. The writer and the critic are stand-ins."""

import pytest

from tests.checker import faults
from tests.inference.critic.stand_in import StandIn
from wordpin import Generator
from wordpin.errors import UserError
from wordpin.generation.request import Request

ODD, BLAND, CLEAR = "I ate a green plot.", "We saw the plot there.", "The film's plot has a twist."


def written(service, **request):
    return [sentence.text for sentence in service.answer(Request.of(request)).sentences]


def doubts(word):
    return lambda text: -3.0 if word in text else 3.0


def test_sense_and_then_the_cloze_score_overrule_the_writer(service_of):
    critic = StandIn(doubts("ate"), cloze=lambda text: -1.0 if "_ has a twist" in text else -9.0)
    assert written(service_of([ODD, BLAND, CLEAR], None), words="plot") == [ODD, BLAND, CLEAR]
    assert written(service_of([ODD, BLAND, CLEAR], critic), words="plot") == [CLEAR, BLAND, ODD]
    assert written(service_of([ODD, BLAND, CLEAR], critic), words="plot", effort="quick") == [BLAND, CLEAR, ODD]


def test_an_echo_of_the_word_earns_no_cloze_score(service_of):
    critic = StandIn(cloze=lambda text: 0.0 if "plotted" in text else -6.0)
    assert written(service_of(["He plotted a good plot.", BLAND], critic), words="plot", n=1) == [BLAND]


def test_a_sentence_has_its_sense_and_its_receipt_the_critic_and_the_effort(service_of):
    good, poor = Generator(service_of([ODD, BLAND], StandIn(doubts("ate")))).answer(
        [{"words": "plot", "n": 2, "effort": "careful"}]
    )[0]["sentences"]
    assert (good["sense"], poor["sense"]) == (0.953, 0.047)
    assert (good["receipt"]["critic"], good["receipt"]["request"]["effort"]) == ("stand-in", "careful")


def test_min_sense_filters_and_the_shortfall_says_so(service_of):
    answer = service_of([ODD, BLAND], StandIn(doubts("ate"))).answer(Request.of({"words": "plot", "min_sense": 0.5}))
    assert [sentence.text for sentence in answer.sentences] == [BLAND] and "sense below 0.5" in answer.shortfall


@pytest.mark.parametrize("value", [-0.1, 1.5, float("nan"), "high", True])
def test_min_sense_is_a_probability(value):
    with pytest.raises(UserError, match="from 0 to 1"):
        Request.of({"min_sense": value})


def test_without_the_critic_min_sense_is_refused_and_pos_is_warned_of(service_of):
    service = service_of([BLAND], None)
    with pytest.raises(UserError, match="needs the critic"):
        service.check(Request.of({"min_sense": 0.5}))
    assert "not checked" in service.check(Request.of({"words": "plot", "pos": {"plot": "noun"}}))[0]


def test_only_a_mostly_poor_answer_gets_a_warning(service_of):
    with pytest.warns(UserWarning, match="This sentence may not make sense"):
        assert Generator(service_of([ODD], StandIn(doubts("ate")))).generate("plot", n=1)
    [result] = Generator(service_of([ODD, BLAND, CLEAR], StandIn(doubts("ate")))).answer([{"words": "plot", "n": 3}])
    assert "warnings" not in result


def test_more_effort_has_more_drafts_read(service_of):
    def read(effort):
        critic = StandIn()
        written(service_of([f"I saw {count} plot twists." for count in range(80)], critic), words="plot", effort=effort)
        return len(critic.texts_read)

    assert read("quick") < read("normal") < read("careful")


@pytest.fixture
def mending(service_of):
    def build(offered, **rules):
        return service_of([ODD], StandIn(doubts("ate"), offered=offered), gibbs_block=1, gibbs_steps=30, **rules)

    return build


def test_a_gibbs_chain_replaces_the_word_that_spoils_a_draft(mending):
    assert written(mending(["wrote"]), words=["green", "plot@5"], length=6, n=1) == ["I wrote a green plot."]


def test_a_receipt_says_whether_gibbs_sampling_changed_the_draft(mending):
    for ban, expected in (("zebra", True), ("wrote", None)):
        answer = mending(["wrote"]).answer(Request.of({"words": ["green", "plot@5"], "length": 6, "ban": ban, "n": 1}))
        assert answer.sentences[0].receipt.get("changed_by_gibbs") is expected


@pytest.mark.parametrize(
    "request_", [{"words": "ate"}, {"words": "ate@2"}, {"ban": "wrote"}, {"ban": ["wrote a", "wrote wrote"]}]
)
def test_a_gibbs_chain_breaks_no_constraint(mending, request_):
    assert written(mending(["wrote"], gibbs_steps_for_positions=30), n=1, **request_) == [ODD]


def test_a_gibbs_chain_also_seeks_the_label(service_of):
    critic = StandIn(offered=["loved"])
    service = service_of(["I hated the plot."], critic, gibbs_block=1, gibbs_steps=30, label_credit=2.0)
    assert written(service, words=["I", "the plot"], length=5, labels={"mood": "glad"}, n=1) == ["I loved the plot."]


def test_a_good_draft_is_left_alone(service_of):
    critic = StandIn(offered=["wrote"])
    assert written(service_of([BLAND], critic), words="plot", n=1) == [BLAND] == critic.texts_read


def by_neighbour(before, word):
    return "noun" if before[-1:] in (["the"], ["a"]) else "verb"


def test_a_pin_has_the_part_of_speech_that_was_asked_for(service_of):
    service = service_of(["I read the book.", "We book a table."], StandIn(tag=by_neighbour))
    assert written(service, words="book", pos={"book": "verb"}) == ["We book a table."]
    assert written(service, words="book@4", pos={"Book": "noun"}) == ["I read the book."]
    with pytest.raises(UserError, match="not pinned"):
        service.check(Request.of({"words": "table", "pos": {"book": "verb"}}))


def test_drafts_with_the_wrong_part_do_not_crowd_out_the_one_that_has_it(service_of):
    texts = [*(f"I read the book {count} times." for count in range(15)), "We book a table."]
    service = service_of(texts, StandIn(tag=by_neighbour))
    assert written(service, words="book", pos={"book": "verb"}, n=1) == ["We book a table."]


def test_a_phrase_or_a_word_with_a_hyphen_is_checked_too(service_of):
    service = service_of(["I read the e-mail.", "We e-mail a friend."], StandIn(tag=by_neighbour))
    assert written(service, words="e-mail", pos={"e-mail": "verb"}) == ["We e-mail a friend."]


def test_a_form_must_belong_to_the_pinned_word(service_of):
    texts = ["Turn to the left.", "We left at noon.", "We leave at noon.", "It has a rose.", "The sun will rise."]
    service = service_of(texts, StandIn(tag=by_neighbour))
    assert set(written(service, words="leave", inflect=True)) == {"We left at noon.", "We leave at noon."}
    assert written(service, words="rise", inflect=True) == ["The sun will rise."]
    assert written(service, words="rose", inflect=True) == ["It has a rose."]


@pytest.mark.parametrize(
    ("asked", "has", "lacks"),
    [
        ({"words": "left"}, "left", "leave"),
        ({"words": "better"}, "better", "good"),
        ({"words": "boring"}, "boring", "bored"),
        ({"words": "ran"}, "running", "runner"),
        ({"words": "book", "pos": {"book": "noun"}}, "books", "booked"),
    ],
)
def test_the_forms_of_a_pin(service_of, asked, has, lacks):
    [pin] = service_of([], None).constraints_of(Request.of(asked | {"inflect": True})).plan.pins
    assert (has,) in pin.options and (lacks,) not in pin.options


# The drafts of a writer that likes its worst best.
CARELESS = (
    *["I hated a awful ( plot so much"] * 3,
    "I loved a awful plot.",
    "I loved the ( plot.",
    "I loved the plot so much",
    "I loved the plot andepic music.",
    "I loved the plot and the.",
    "I loved the cast so much.",
    "I hated the plot so much.",
    "I loved the plot so much.",
    "I loved the plot, so much!",
    "We loved every turn of the plot.",
)


def test_the_check_keeps_every_promise_whatever_the_writer_does(service_of):
    request = {"words": {"plot": None}, "labels": {"mood": "glad"}, "length": (4, 12)}
    answer = service_of(CARELESS, None, step=100).answer(Request.of(request))
    assert [(s.text, s.labels) for s in answer.sentences] == [
        ("I loved the plot so much.", {"mood": 0.9}),
        ("We loved every turn of the plot.", {"mood": 0.9}),
    ]
    assert "Found 2 of 5" in answer.shortfall
    broken = {fault.partition(":")[0] for fault in faults(request, CARELESS)}
    assert broken == {"words", "closing mark", "brackets", "articles", "ending", "repeats"}  # so that checker can fail
