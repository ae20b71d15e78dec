"""Which rows a data set keeps, on sentences that the test makes up."""

import random
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

from wordpin.data_sets.negation import is_negated
from wordpin.data_sets.selection import Selection
from wordpin.generation.request import Request
from wordpin.generation.sentence import Answer, Sentence

VALUES = ["bad", "good"]


class Run:
    def __init__(self, listed=()):
        self.seen, self.draw, self.rows = set(), random.Random(0), []
        self.selection = Selection(
            SimpleNamespace(attribute="mood", values=VALUES, listed=listed), Counter(), self.is_new
        )

    def is_new(self, *keys):
        is_new = self.seen.isdisjoint(keys)
        self.seen.update(keys if is_new else ())
        return is_new

    def sentence(self, value, text="", probability=0.9, sense=0.9):
        """Without a text of five words, it gets words that no other has."""
        tokens = text.split()
        tokens += [str(self.draw.random()) for _ in range(5 - len(tokens))]
        return Sentence(" ".join(tokens), tokens, {"mood": probability}, {}, [], {"mood": value}, sense=sense)

    def turn(self, *sentences, **request):
        answers = [Answer([each for each in sentences if each.asked_labels["mood"] == own], None) for own in VALUES]
        self.rows += (rows := self.selection.rows([Request(request)] * len(VALUES), answers, 1000))
        return rows

    def of(self, value):
        return [row for row in self.rows if row.asked_labels["mood"] == value]


@pytest.fixture
def run():
    return Run()


def test_words_come_in_pairs_and_labels_in_balance_though_one_is_harder(run):
    for word in range(200):
        bad = [run.sentence("bad", f"w{word}") for _ in range(run.draw.randint(0, 3))]
        run.turn(*bad, *(run.sentence("good", f"w{word}") for _ in range(5)))
    labels = defaultdict(set)
    for row in run.rows:
        labels[row.tokens[0]].add(row.asked_labels["mood"])
    assert sum(len(own) == 2 for own in labels.values()) > 0.95 * len(labels) > 100
    assert abs(len(run.of("good")) - len(run.of("bad"))) <= 2 and not list(run.selection.warnings())


def test_most_words_come_in_pairs_though_most_are_written_well_under_one_label_only(run):
    for word in range(400):
        run.turn(*(run.sentence(value, f"w{word}") for value in VALUES if run.draw.random() < 0.5))
    sizes = Counter(Counter(row.tokens[0] for row in run.rows).values())
    assert 0.65 < sizes[2] / sizes.total() < 0.8 and sizes[2] > 80


def test_a_word_that_carries_a_label_is_kept_under_that_one(run):
    assert [len(run.turn(run.sentence(value, word))) for value, word in (("good", "superb"), ("bad", "dire"))] == [1, 1]


def test_every_listed_word_gets_a_row_though_the_list_is_sorted_by_label():
    run = Run(listed=["a list"])
    assert all(run.turn(*(run.sentence(value) for _ in range(5))) for value in VALUES for _ in range(15))


def test_a_value_that_is_never_met_holds_up_no_other_for_long_and_is_named(run):
    for _ in range(40):
        run.turn(run.sentence("good"))
    assert len(run.rows) == 22 and "bad 0, good 22" in next(run.selection.warnings())


def test_a_negation_does_not_give_a_label_away(run):
    for _ in range(300):
        rates = {"bad": 0.64, "good": 0.12}
        run.turn(*(run.sentence(v, "isn't" if run.draw.random() < rates[v] else "") for v in VALUES for _ in range(3)))
    bad, good = (sum(is_negated(row.tokens) for row in run.of(value)) / len(run.of(value)) for value in VALUES)
    assert len(run.rows) > 500 and 0.05 < bad - good < 0.11


def test_a_label_that_is_made_of_negations_keeps_them(run):
    for _ in range(50):
        run.turn(run.sentence("bad", "not"), run.sentence("good"))
    assert len(run.of("bad")) == 50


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
    assert len(run.turn(*(run.sentence("good", probability=probability) for probability in (0.99, 0.9)))) == 2


def test_a_poor_writer_gives_its_best_sentences_and_a_warning(run):
    for _ in range(200):
        run.turn(*(run.sentence(value, sense=run.draw.uniform(0, 0.5)) for value in VALUES for _ in range(3)))
    assert len(run.rows) > 150 and min(row.sense for row in run.rows) > 0.25
    assert next(run.selection.warnings()).startswith(f"{len(run.rows)} rows have a sense below 0.9")
