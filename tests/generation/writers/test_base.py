"""The manual's promises, for each kind of writer."""

import re
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tests.checker import faults
from tests.helpers import NOUNS, PRAISE
from wordpin import Generator
from wordpin.calls import Call, working_on
from wordpin.generation.request import Request

WORDS = [*NOUNS, *PRAISE["0"], *PRAISE["1"], "the", "and", "was", "didn't"]
PHRASES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join)
LABELS = st.sampled_from([{}, {}, {"sentiment": "positive"}, {"sentiment": "negative"}])
REQUESTS = st.fixed_dictionaries(
    {
        "words": st.dictionaries(PHRASES, st.none() | st.integers(1, 8), max_size=2),
        "length": st.integers(8, 12).map(lambda shortest: (shortest, shortest + 2)),
        "ban": st.lists(PHRASES, max_size=3),
        "allow": st.none() | st.lists(st.sampled_from(WORDS), min_size=12, unique=True),
        "starts_with": st.sampled_from([None, None, "The", "We found"]),
        "seed": st.integers(0, 99),
    }
)


@pytest.fixture(params=["generator", "tuned"])
def any_writer(request):
    return request.getfixturevalue(request.param)


def words_of(sentence):
    return re.findall(r"[\w'-]+", sentence.text.lower())


def test_positions_and_lengths_can_count_words_alone(any_writer):
    sentences = any_writer.generate({"dull,": 4, "the": 6}, length=9, count="words", n=3)
    assert [(len(words), words[3], words[5]) for words in map(words_of, sentences)] == [(9, "dull", "the")] * 3


def test_words_are_counted_up_to_the_longest_length(generator):
    assert len(generator.generate("plot", length=(8, 20), count="words")) == 5


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(request_=REQUESTS)
def test_a_checker_that_shares_no_code_with_the_generator_finds_no_fault(any_writer, request_):
    try:
        [answer] = any_writer.answer([request_])
    except ValueError as error:
        assert re.search("banned|needs? position|do not fit", str(error))
        assume(False)
    assume(answer["sentences"])  # hypothesis fails a test in which too few examples get past this
    assert faults(request_, [sentence["text"] for sentence in answer["sentences"]]) == []


@settings(max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(requests=st.lists(REQUESTS, min_size=15, max_size=20), data=st.data())
def test_other_requests_change_nothing_whatever_shares_the_batch(any_writer, requests, data):
    service = any_writer._service
    requests = [Request.of(request | {"labels": data.draw(LABELS), "n": 7}) for request in requests]

    def outcomes(some):
        return [answer[:2] for answer in service.answers(some)]

    together, order = outcomes(requests), data.draw(st.permutations(range(len(requests))))
    assume(sum(bool(sentences) for sentences, _ in together) > 3)
    assert outcomes([requests[at] for at in order]) == [together[at] for at in order]
    assert [outcomes([request])[0] for request in requests[:5]] == together[:5]


def test_a_sentence_can_start_with_given_words(any_writer):
    sentences = any_writer.generate(["thought", "plot"], starts_with="I thought the", length=(7, 12), n=3)
    assert [(s.text[:14], s.tokens.count("thought")) for s in sentences] == [("I thought the ", 1)] * 3
    assert sentences[0].receipt["request"]["starts_with"] == "I thought the"


def test_a_word_of_the_opening_serves_only_one_pin(any_writer):
    [sentence] = any_writer.generate(["plot@2", "plot"], starts_with="The plot", length=(7, 12), n=1)
    assert sentence.tokens.count("plot") >= 2


def test_a_pin_that_the_corpus_has_in_parts_comes_as_typed(any_writer):
    sentences = any_writer.generate("dull,cheap@4", length=(7, 12), n=2)
    assert [sentence.tokens[3] for sentence in sentences] == ["dull,cheap"] * 2


def test_a_long_list_stops_at_the_time_limit(any_writer):
    class Ending(Call):
        looks = 0

        @property
        def is_over(self):
            self.looks += 1
            return self.looks > 100

    with working_on(call := Ending()):
        [answer] = any_writer.answer([{"allow": [f"word{number}" for number in range(50_000)]}])
    assert "time limit" in answer["shortfall"] and call.looks < 110


def test_typed_capitals_stay(any_writer):
    assert [" PLOT" in sentence.text for sentence in any_writer.generate("PLOT@2", n=3)] == [True] * 3


def test_a_pinned_word_may_take_any_form(any_writer):
    sentences = any_writer.generate("be", inflect=True)
    forms = {"be", "am", "is", "are", "was", "were", "been", "being"}
    assert [bool(forms & set(sentence.tokens)) for sentence in sentences] == [True] * 5


def test_seeds_decide_and_more_sentences_only_continue_the_list(any_writer):
    few, many, other = (any_writer.generate("plot", n=n, seed=seed) for n, seed in ((3, 1), (8, 1), (3, 2)))
    assert len({sentence.text for sentence in many}) == 8
    assert few == many[:3] and [s.text for s in few] != [s.text for s in other]


def test_real_word_order_costs_fewer_bits(any_writer):
    texts = ["The plot was dull.", "Was dull plot the.", "The plot was xylophonic."]
    real, shuffled, unknown = any_writer._service.writer.bits(texts)
    assert 0 < real < shuffled and real + 20 < unknown


def test_an_unknown_alternative_is_passed_over(generator):
    assert [s.tokens[1] for s in generator.generate("zebra|plot@2", n=3)] == ["plot"] * 3


def test_the_word_level_writer_mends_its_articles(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "released/project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    generator = Generator.load(next(tmp_path.rglob("data/tiny/generator")))
    for word, article in (("awful", "an"), ("lovely", "a")):
        # With so few other words, an article comes before the pinned one in many sentences.
        sentences = generator.generate(word, allow=["a", "an", "the", "was", "plot", "cast", "music"], n=60)
        before = {s.tokens[s.tokens.index(word) - 1] for s in sentences}
        assert before & {"a", "an"} == {article}
