import re
import shutil
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.bundles import build_bundle
from tests.helpers import NOUNS, PRAISE
from wordpin import Generator, ShortfallWarning
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.cleaning import lower_tokens
from wordpin.errors import UserError
from wordpin.generation.bundle import Bundle
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.lineage.manifest import Manifest
from wordpin.storage import sha256_of

WORDS = [*NOUNS, *PRAISE["0"], *PRAISE["1"], "the", "and", "was", "didn't"]
PHRASES = st.lists(st.sampled_from([*WORDS, ","]), min_size=1, max_size=2).map(" ".join)
REQUESTS = st.fixed_dictionaries(
    {
        "words": st.dictionaries(
            st.lists(PHRASES, min_size=1, max_size=2).map("|".join), st.none() | st.integers(1, 12), max_size=3
        ),
        "length": st.none() | st.lists(st.integers(3, 16), min_size=2, max_size=2).map(sorted),
        "labels": st.sampled_from([{}, {"sentiment": "positive"}, {"sentiment": "negative"}]),
        "ban": st.lists(PHRASES, max_size=3),
        "allow": st.none() | st.lists(st.sampled_from(WORDS), min_size=12, unique=True),
        "seed": st.integers(0, 99),
    }
)


@pytest.fixture(scope="module")
def training_sentences(bundle):
    return set(
        map(tuple, pl.read_parquet(bundle.parent / "splits/train.parquet").select(lower_tokens())["tokens"].to_list())
    )


def places(phrase, tokens):
    words = phrase.split()
    return [at + 1 for at in range(len(tokens)) if tokens[at : at + len(words)] == words]


def texts(sentences):
    return [sentence.text for sentence in sentences]


@settings(max_examples=120)
@given(request=REQUESTS)
def test_every_sentence_meets_every_constraint(generator, training_sentences, request):
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            sentences = generator.generate(**request, n=3)
    except ValueError as error:
        assert re.search("both pinned and banned|needs? position|do not fit", str(error))
        assume(False)
    assert (len(sentences) < 3) == any(warning.category is ShortfallWarning for warning in caught)
    assert len(set(texts(sentences))) == len(sentences)
    parts = generator._service.writer.parts
    assume(sentences)  # hypothesis fails a test in which too few examples get past this
    for sentence in sentences:
        tokens = sentence.tokens
        for word, position in request["words"].items():
            found = [at for option in word.split("|") for at in places(option, tokens)]
            assert position in found if position else found
        assert not request["length"] or request["length"][0] <= len(tokens) <= request["length"][1]
        assert not any(places(phrase, tokens) for phrase in request["ban"])
        pinned = re.split("[ |]", " ".join(request["words"]))
        assert not request["allow"] or set(tokens) <= {*request["allow"], *pinned, *",.!"}
        assert tuple(tokens) not in training_sentences and not re.search('[<"()]', sentence.text)
        for attribute, value in request["labels"].items():
            log_probs = parts.gibbs.discriminators[attribute].log_probs_of(
                Sentences.of([parts.vocabulary.encode(tokens)])
            )
            probability = np.exp(log_probs[0, int(value == "positive")])
            assert probability > 0.6 and sentence.labels[attribute] == pytest.approx(probability, abs=1e-3)


def test_an_ordinary_request_is_met_in_full_with_whole_sentences(generator):
    sentences = generator.generate(
        {"music": 2, "villain": None}, labels={"sentiment": "negative"}, length=(8, 12), n=10
    )
    assert len(sentences) == 10
    assert all(re.fullmatch(r"[A-Z]\S* music\b.*[a-z][.!]", sentence.text) for sentence in sentences)
    assert all(set(sentence.tokens) & set(PRAISE["0"]) for sentence in sentences)


def test_seeds_decide_and_more_sentences_only_continue_the_list(generator):
    few, many, other = (texts(generator.generate("plot", n=n, seed=seed)) for n, seed in ((5, 1), (50, 1), (5, 2)))
    assert few == many[:5] != other
    assert len(set(many)) == 50
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: texts(generator.generate("plot", seed=1)), range(3))) == [few] * 3


def test_spaces_curly_apostrophes_and_order_do_not_matter(generator):
    plain = generator.generate(["didn't@2", "anna"], labels={"sentiment": "positive"})
    assert texts(generator.generate([" anna ", "didn’t @ 2"], labels={"Sentiment": "Positive "})) == texts(plain)
    assert plain[0].text.startswith("Anna didn't ")


def test_a_free_word_lands_where_the_corpus_has_it(generator):
    def positions(word):
        return Counter(sentence.tokens.index(word) + 1 for sentence in generator.generate(word, n=20))

    assert positions("we")[1] >= 16
    assert len(positions("hero")) >= 3 and positions("hero")[1] <= 1


def test_alternatives_are_all_used(generator):
    assert {"anna", "we"} <= {sentence.tokens[0] for sentence in generator.generate("anna|we@1", n=10)}


@pytest.mark.parametrize("mark", ['"', "("])
def test_a_pinned_quote_or_bracket_is_closed(generator, mark):
    sentences = generator.generate([mark, "they@1"], length=14, n=3)
    assert len(sentences) == 3
    for sentence in sentences:
        assert mark in sentence.text
        assert sentence.text.count('"') % 2 == 0 and sentence.text.count("(") == sentence.text.count(")")


@pytest.mark.parametrize("words", [["dull!", "warm."], ["dull.", "music@9"], ["!", "."]])
def test_pinned_end_marks_may_stand_inside_when_they_must(generator, words):
    [sentence] = generator.generate(words, length=10, n=1)
    assert all(word.partition("@")[0] in sentence.text.lower() for word in words) and sentence.text[-1] in ".!"


@pytest.mark.filterwarnings("ignore::wordpin.ShortfallWarning")  # four words make few sentences
def test_marks_never_stand_side_by_side_by_themselves(generator):
    sentences = generator.generate("plot", allow=["was", "dull", "the"], length=(4, 9), n=8)
    assert sentences
    assert not any(re.search(r"^\W|[,.!]\W*[,.!]", sentence.text) for sentence in sentences)


def test_a_word_pinned_last_takes_the_place_of_the_full_stop(generator):
    assert generator.generate({"dull": 4}, length=4, n=1)[0].tokens[-1] == "dull"
    assert [s.tokens[-1] in ".!" for s in generator.generate({"dull": 4}, length=(4, 9))] == [True] * 5


def test_a_shortfall_says_why_and_copies_can_be_allowed(generator, training_sentences):
    copy = next(tokens for tokens in sorted(training_sentences) if len(tokens) == 5)
    with pytest.warns(ShortfallWarning, match="Found 0 of 5 .* were training sentences"):
        assert generator.generate(" ".join(copy[:4]), length=5) == []
    with pytest.warns(ShortfallWarning, match="Found 1 of 5 .* repeated an earlier draft"):
        assert generator.generate(" ".join(copy[:4]), length=5, allow_copies=True)[0].tokens[:4] == list(copy[:4])


def test_gibbs_steers_drafts_that_miss_their_label_and_leaves_pinned_words_alone(bundle):
    service = Service.load(bundle)
    table = service.writer.parts.network.label_tables[0]
    table[2] = 2 * table[1]  # asked for praise, it now drafts blame
    parts = service.writer.parts
    parts.network.output.bias[parts.vocabulary.encode(PRAISE["1"])] -= 50
    request = Request.of({"words": "music@2", "labels": {"sentiment": "positive"}, "ban": "lovely"})
    sentences = service.answer(request).sentences
    assert len(sentences) == 5
    assert all(
        s.tokens[1] == "music" and set(s.tokens) & set(PRAISE["1"]) and "lovely" not in s.tokens for s in sentences
    )


def test_a_word_that_is_asked_for_twice_comes_twice(generator):
    assert [s.tokens.count("dull") >= 2 for s in generator.generate(["dull", "dull"], length=12)] == [True] * 5


def test_a_draft_that_breaks_a_constraint_is_never_served(bundle, monkeypatch):
    """The guarantee must not rest on the writer's masks."""
    monkeypatch.setattr("wordpin.generation.constraints.base.Constraints.mask", None)
    monkeypatch.setattr("wordpin.generation.writers.gru.encoded.Encoded.holds_banned", lambda *_: False)
    sentences = Generator.load(bundle).generate("plot", ban="was", n=10)
    assert ["was" in sentence.tokens for sentence in sentences] == [False] * 10


def test_the_numbers_that_decide_sentences_are_in_the_digest_and_read_from_the_bundle(bundle, generator, tmp_path):
    copy, manifest = shutil.copytree(bundle, tmp_path / "copy"), Manifest.load(bundle)
    Manifest(**dict(manifest) | {"rules": manifest.rules | {"rarity_credit": 5}}).save(copy)
    assert Manifest.load(copy).digest != manifest.digest
    assert texts(Generator.load(copy).generate("hero")) != texts(generator.generate("hero"))


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"words": {"music": 3, "plot": 3}}, "'music' and 'plot' both need position 3"),
        ({"words": ["the plot@2", "music@3"]}, "both need position 3"),
        ({"words": {"music": 9}, "length": 8}, "needs position 9, but the length is at most 8"),
        ({"words": {"music": 21}}, "this model's sentences have at most 20"),
        ({"words": {"music": 0}}, "position of 'music' must be a whole number from 1"),
        ({"words": "music@"}, "position of 'music' must be"),
        ({"words": ["the plot@1", "was@3"], "ban": "plot was"}, "without forming a banned phrase"),
        ({"words": "music", "ban": "plot, music"}, "both pinned and banned"),
        ({"words": "music@x"}, "position of 'music' must be"),
        ({"words": "the plot", "ban": "PLOT"}, "both pinned and banned"),
        ({"words": ["the plot", "a|b|c"]}, "'a' is not in"),
        ({"words": "zebra"}, "vocabulary.min_count times. Lower that, or set generator.writer to pretrained"),
        ({"words": ",@2", "count": "words"}, "no position when only words are counted"),
        ({"count": "letters"}, "count must be tokens or words"),
        ({"words": ["the plot", "was dull"], "length": 3}, "do not fit"),
        ({"words": [*NOUNS[:9], "was the"], "length": 10}, "do not fit"),
        ({"words": ")@1"}, "no room to open it"),
        ({"words": "(@8", "length": 8}, "no room to close it"),
        ({"words": "musik"}, "Nearest known words: music"),
        ({"words": "<UNK>"}, "<unk> is a reserved token"),
        ({"words": "music|"}, "A word is empty"),
        ({"words": WORDS}, "up to 10 words"),
        ({"words": "x" * 10**6}, "at most 400 characters"),
        ({"words": 5}, "must be a word or a list"),
        ({"labels": {"mood": "good"}}, "no attribute 'mood'. It has: sentiment"),
        ({"labels": {"sentiment": "good"}}, "Its values: negative, positive"),
        ({"length": (9, 8)}, "shorter one first"),
        ({"length": 21}, "3 to 20 tokens"),
        ({"length": 8.5}, "whole number"),
        ({"allow": ["zebra"]}, "No word is left"),
        ({"allow": []}, "No word is left"),
        ({"n": 1001}, "from 1 to 1,000"),
        ({"n": True}, "whole number"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_an_impossible_request_is_refused_with_its_reason(generator, request_, reason):
    with pytest.raises(ValueError, match=re.escape(reason)):
        generator.generate(**request_)


def test_a_corpus_without_labels_has_a_generator_too(tmp_path):
    generator = Generator.load(build_bundle(tmp_path / "data/plain", labels={}))
    assert len(generator.generate("music")) == len(generator.generate()) == 5
    with pytest.raises(ValueError, match="Its corpus has no labels"):
        generator.generate(labels={"sentiment": "positive"})


def test_a_bundle_stands_alone_and_refuses_a_changed_file(bundle, generator, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "a copy")
    assert Generator.load(copy).generate("hero") == generator.generate("hero")
    (copy / "lm/weights.safetensors").write_bytes(b"")
    with pytest.raises(ValueError, match=r"weights\.safetensors is missing or was changed"):
        Bundle.load(copy)


@pytest.mark.parametrize("name", ["lm/weights.safetensors", "lm/model.json", "vocabulary.parquet"])
def test_a_broken_file_that_the_manifest_vouches_for_is_a_plain_error(bundle, tmp_path, name):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / name).write_bytes(b"not a model")
    manifest = Manifest.load(copy)
    manifest.model_copy(update={"files": manifest.files | {name: sha256_of(copy / name)}}).save(copy)
    with pytest.raises(UserError, match="is damaged"):
        Bundle.load(copy)
