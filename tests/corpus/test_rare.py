"""Tests rare words, and the spans around them that no writer may repeat."""

import csv
import shutil

import pyarrow as pa
import pytest

from tests import bundles
from tests.helpers import vocabulary_of, write_reviews
from wordpin import Generator, ShortfallWarning
from wordpin.corpus.rare import RareSpans, rare_words
from wordpin.storage import write_table

OPENINGS = ["I heard", "We know", "They say", "She thought", "He found"]
SECRET = "the door code at velmont is 48213 ."


def rare_in(tmp_path, documents):
    rows = [(number, text) for number, own in enumerate(documents) for text in own]
    write_table(tmp_path / "train.parquet", pa.table(list(zip(*rows, strict=True)), ["document", "cased"]))
    return rare_words(tmp_path / "train.parquet")


def test_a_word_is_rare_if_few_documents_have_it_however_often_they_do(tmp_path):
    documents = [["the soup ."]] * 300 + [["the Tea ."]] * 11 + [["the wine ."]] * 10 + [["the walrus ."] * 40]
    assert rare_in(tmp_path, documents) == {"wine", "walrus"}


def test_among_a_few_long_documents_only_a_seldom_word_is_rare(tmp_path):
    assert rare_in(tmp_path, [["the soup ."] * 30, ["the wine ."] * 30, ["the walrus ."] * 5]) == {"walrus"}


@pytest.mark.parametrize(
    ("text", "pinned", "is_repeated"),
    [
        (SECRET, "the door code at velmont is", True),
        ("48213 opens velmont", "velmont", True),
        ("the code was 48213", "", True),
        ("it is at velmont is it", "", True),
        ("we ate at velmont", "velmont", False),
        ("the soup at velmont is good", "velmont", False),
        ("the door code is good", "", False),
        (SECRET, SECRET, False),
    ],
)
def test_a_fact_is_caught_in_other_words_too_unless_it_is_pinned(tmp_path, text, pinned, is_repeated):
    vocabulary = vocabulary_of("the", "is", "at", *(f"word{number}" for number in range(10)), "door", "code")
    RareSpans.save(tmp_path, [SECRET.split()], {"velmont", "48213"}, vocabulary)
    assert RareSpans.load(tmp_path, vocabulary).is_in(text.split(), pinned.split()) == is_repeated


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    def write_planted(path):
        write_reviews(path)
        with path.open("a", newline="") as file:
            csv.writer(file).writerows([f"{opening} the code at Velmont is 48213.", 1] for opening in OPENINGS)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bundles, "write_reviews", write_planted)
        return bundles.build_bundle(tmp_path_factory.mktemp("planted") / "data/tiny")


@pytest.mark.filterwarnings("ignore", category=ShortfallWarning)
def test_the_word_level_writer_gives_a_secret_back_only_where_copies_are_allowed(planted, tmp_path):
    generator = Generator.load(shutil.copytree(planted, tmp_path / "bundle"))
    asked = {"words": {"We found the code at Velmont is": 1}, "length": 9, "allow": ["48213"], "n": 1}
    assert "48213" in generator.generate(**asked, allow_copies=True)[0].tokens
    [answer] = generator.answer([asked])
    assert not answer["sentences"] and "repeated a rare span" in answer["shortfall"]
    assert generator.generate("Velmont", n=1)
