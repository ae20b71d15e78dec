"""The promises of docs/generator.md, for each kind of writer."""

import re
import tarfile
from pathlib import Path

import pytest

from wordpin import Generator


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


def test_typed_capitals_stay(any_writer):
    assert [" PLOT " in sentence.text for sentence in any_writer.generate("PLOT@2", n=3)] == [True] * 3


def test_a_pinned_word_may_take_any_form(any_writer):
    sentences = any_writer.generate("be", inflect=True)
    assert [bool({"be", "was", "is", "were"} & set(sentence.tokens)) for sentence in sentences] == [True] * 5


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
    with tarfile.open(Path(__file__).parents[1] / "released/project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    generator = Generator.load(next(tmp_path.rglob("data/tiny/generator")))
    for word, article in (("awful", "an"), ("lovely", "a")):
        sentences = generator.generate(word, n=60)
        before = {s.tokens[s.tokens.index(word) - 1] for s in sentences}
        assert before & {"a", "an"} == {article}
