"""Which rows a data set keeps, on sentences that the test makes up."""

import random
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import pytest

from wordpin.data_sets.quotas import Quotas, Size
from wordpin.data_sets.selection import Selection
from wordpin.generation.request import Request
from wordpin.generation.sentence import Answer, Sentence
from wordpin.text.negation import is_negated

VALUES = ["bad", "good"]


class Run:
    def __init__(self, listed=(), total=10_000, negated=0.1):
        self.seen, self.draw, self.rows = set(), random.Random(0), []
        quotas = Quotas(Size(total), dict.fromkeys(VALUES, 0))
        data_set = SimpleNamespace(values=VALUES, listed=listed, quotas=quotas, negated_share=lambda value: negated)
        self.selection = Selection(data_set, Counter(), self)

    def unseen(self, *keys):
        return sum(key not in self.seen for key in keys)

    def record(self, *keys):
        self.seen.update(keys)

    def sentence(self, value, text="", probability=0.9, sense=0.9):
        """Without a text of five words, it gets words that no other has."""
        tokens = text.split()
        tokens += [str(self.draw.random()) for _ in range(5 - len(tokens))]
        return Sentence(" ".join(tokens), tokens, {"mood": probability}, {}, [], {"mood": value}, sense=sense)

    def turn(self, *sentences, **request):
        answers = [Answer([each for each in sentences if each.asked_labels["mood"] == own], None) for own in VALUES]
        self.rows += (rows := self.selection.rows([(value, Request(request)) for value in VALUES], answers, 1000))
        return rows

    def of(self, value):
        return [row for row in self.rows if row.asked_labels["mood"] == value]


@pytest.fixture
def run():
    return Run()


def test_the_values_end_in_balance_though_one_is_harder():
    run = Run(total=100)
    for _ in range(200):
        run.turn(*[run.sentence("bad")] * (run.draw.random() < 0.4), run.sentence("good"))
    assert len(run.of("good")) == len(run.of("bad")) == 50 and not list(run.selection.warnings())
    assert run.selection.requests()["good"] == 50 < run.selection.requests()["bad"]


def test_a_listed_word_gets_a_row_though_its_value_is_full():
    run = Run(listed=["a list"], total=20)
    assert all(run.turn(run.sentence("bad")) for _ in range(15))


def test_a_value_that_is_never_met_leaves_its_rows_to_the_others_and_is_named():
    run = Run(total=60)
    for _ in range(90):
        run.turn(run.sentence("good"))
    assert len(run.rows) == 60 and "bad (0)" in next(run.selection.warnings())


@pytest.mark.parametrize("real", [0.1, 0.7])
def test_a_value_has_hardly_more_negations_than_its_real_text(real):
    run = Run(negated=real)
    for _ in range(300):
        run.turn(run.sentence("bad", "isn't" if run.draw.random() < 0.85 else ""), run.sentence("good"))
    assert real < sum(is_negated(row.tokens) for row in run.of("bad")) / len(run.of("bad")) < real + 0.14


def test_the_row_is_the_sentence_that_adds_most(run):
    run.turn(run.sentence("bad", "i want to terminate my account today"))
    offered = "i want to terminate this old account", "please close it all for good now"
    assert [row.text for row in run.turn(*(run.sentence("bad", text) for text in offered))] == [offered[1]]


def test_quotas_divide_a_total_evenly_and_a_top_up_by_what_each_value_lacks():
    real, none = {"a": 2, "b": 9, "c": 0}, dict.fromkeys("abc", 0)
    assert Quotas(Size(10), real).needs(none, ()) == {"a": 4, "b": 3, "c": 3}
    assert Quotas(Size(10), real).needs({"a": 1, "b": 7, "c": 0}, ()) == {"a": 1, "c": 1}
    assert Quotas(Size(top_up=5), real).needs(none | {"c": 1}, ()) == {"a": 3, "c": 4}


@pytest.mark.parametrize(
    ("other", "is_kept"),
    [
        ("the soup was cold and thin !", False),
        ("the soup was thin and cold .", False),
        ("the stew was cold and thin .", False),
        ("the soup was very cold and thin .", False),
        ("the soup was cold and .", False),
        ("the stew was warm and thin .", True),
    ],
)
def test_a_near_duplicate_is_left_out(run, other, is_kept):
    assert run.turn(run.sentence("bad", "the soup was cold and thin ."))
    assert bool(run.turn(run.sentence("good", other))) == is_kept


def test_a_row_needs_sense_and_a_label_as_clear_as_usual_however_sure_the_discriminator_is(run):
    assert not run.turn(run.sentence("bad", probability=0.62, sense=0.7))
    assert run.turn(run.sentence("bad", probability=0.66, sense=0.7), min_sense=0.5)
    assert not run.turn(run.sentence("bad", probability=0.63))
    assert len(run.turn(*(run.sentence("good", probability=probability) for probability in (0.99, 0.9)))) == 1
    assert run.turn(run.sentence("good", probability=0.86))


def test_a_poor_writer_gives_its_best_sentences_and_a_warning(run):
    for _ in range(200):
        run.turn(*(run.sentence(value, sense=run.draw.uniform(0, 0.5)) for value in VALUES for _ in range(3)))
    assert len(run.rows) > 150 and fmean(row.sense for row in run.rows) > 0.34
    assert next(run.selection.warnings()).startswith(f"{len(run.rows)} rows have a sense below 0.85")
