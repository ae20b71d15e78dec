"""The heads that are shipped, on the real encoder. `make test-pipeline` downloads it."""

import os

import pytest
import torch

from tests.checker import faults
from wordpin.inference.critic.critic import load_critic
from wordpin.worksheets.distractors import clearest_first

FOLDER = os.environ.get("WORDPIN_TEST_ENCODER")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(FOLDER is None, reason="WORDPIN_TEST_ENCODER names no folder")]


@pytest.fixture
def critic(monkeypatch):
    monkeypatch.setenv("WORDPIN_CRITIC", FOLDER)
    return load_critic(torch.device("cpu"))


def test_it_tells_plain_sense_from_plain_nonsense(critic):
    usable = ["The waiter brought us a bowl of cold soup.", "She locked the door and went to bed."]
    broken = ["I didn't order cold waiter.", "The door went to she and locked of bed."]
    assert [reading.sense > 0.5 for reading in critic.read(usable + broken)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "word", "part"),
    [
        ("We should book a table.", "book", "verb"),
        ("She read the book twice.", "book", "noun"),
        ("He left the house early.", "left", "verb"),
        ("It was a boring lesson.", "boring", "adjective"),
    ],
)
def test_it_tags_a_word_by_its_sentence(critic, text, word, part):
    assert critic.read([text])[0].part_of_speech(text.index(word)) == part


def test_a_sentence_that_gives_its_word_away_has_a_higher_cloze_score(critic):
    texts = ["I keep the milk in the fridge.", "I did not think about the fridge."]
    clear, bland = critic.masked.cloze_scores(texts, [(text.index("fridge"), len(text) - 1) for text in texts])
    assert clear > bland + 2


def rows_with(word, *texts, real=False):
    pins = [{"start": text.index(word), "end": text.index(word) + len(word)} for text in texts]
    return [{"text": text, "pins": [pin], "real": real} for text, pin in zip(texts, pins, strict=True)]


def test_the_clearest_gap_depends_on_the_other_words_of_the_sheet(critic):
    rows = rows_with("dog", "The dog has four legs and a tail.", "The dog was barking all night in the yard.")
    assert clearest_first(rows, ["cat", "horse"], critic) == [1, 0]
    assert clearest_first(rows, [], critic) == [0, 1]


def test_a_real_sentence_stays_ahead_of_a_clearer_written_one(critic):
    written = rows_with("dog", "The dog was barking all night in the yard.")
    real = rows_with("dog", "The dog has four legs and a tail.", real=True)
    assert clearest_first(written + real, ["cat", "horse"], critic) == [1, 0]


@pytest.mark.parametrize("fixture", ["bundle", "tuned_bundle"])
def test_each_writer_generates_with_it_and_the_receipts_replay(critic, wordpin, request, fixture, tmp_path):
    """Another processor trains other tiny models, so this asserts laws, and never a particular text or score."""
    model = request.getfixturevalue(fixture)
    result = wordpin("generate", "--model", model, "--word", "music@2", "--length", "5-12", "-n", 3, "--json")
    texts = [row["text"] for row in result.rows]
    assert (result.status, len(texts)) == (0, 3)
    assert not faults({"words": {"music": 2}, "length": (5, 12)}, texts)
    assert {row["receipt"]["critic"] for row in result.rows} == {critic.digest}
    senses = [assessment.sense for assessment in critic.read(texts)]
    assert [row["sense"] for row in result.rows] == pytest.approx(senses, abs=0.002)  # each is rounded to 0.001

    (tmp_path / "out.jsonl").write_text(result.out)
    assert "3 of 3 sentences replayed exactly" in wordpin("replay", tmp_path / "out.jsonl", "--model", model).out
