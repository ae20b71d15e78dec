"""The critic through the command line, with both writers."""

import json
import shutil
from pathlib import Path

import pytest

from tests.inference.critic.stand_in import StandIn
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.inference.critic import critic as loading


@pytest.fixture
def use(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return lambda critic: monkeypatch.setattr("wordpin.generation.service.load_critic", lambda device: critic)


@pytest.fixture(params=["bundle", "tuned_bundle"])
def model(request):
    return request.getfixturevalue(request.param)


def by_length(text):
    return len(text) % 7 - 3.0


def test_receipts_replay_with_the_critic_that_they_name_and_no_other(wordpin, use, model):
    def lines():
        return wordpin("generate", "--model", model, "--word", "plot", "--json", "-n", 3).out

    def replayed(text):
        Path("out.jsonl").write_text(text)
        return wordpin("replay", "out.jsonl", "--model", model)

    use(None)
    without = lines()
    use(StandIn(by_length, offered=["dull", "the", "was"]))
    ranked = lines()
    assert "6 of 6" in replayed(without + ranked).out
    first = json.loads(ranked.splitlines()[0])
    assert "sense is 0.123" in replayed(json.dumps(first | {"sense": 0.123})).out
    assert "does not have" in replayed(ranked.replace('"stand-in"', '"another"')).out
    use(None)
    result = replayed(ranked)
    assert result.status == 1 and "3 could not be checked" in result.out


def test_poor_sentences_get_a_warning_and_the_status_stays_0(wordpin, use, model):
    use(StandIn(lambda text: -3.0))
    result = wordpin("generate", "--model", model, "--word", "plot", "-n", 2)
    assert result.status == 0 and "2 of these 2 sentences may not make sense" in result.err


def test_parts_of_speech_come_from_flags_and_from_a_lists_notes(wordpin, use, bundle):
    use(None)
    Path("words.txt").write_text("plot (v.)\nplot (n.)\ncast@3 [verb]\nmusic\nscript (n., v.)\nhero (not a verb)\n")
    rows = wordpin(
        "generate", "--model", bundle, "--requests", "words.txt", "--pos", "music=noun", "--json", "-n", 1
    ).rows
    asked = [row["receipt"]["request"].get("pos") for row in rows]
    assert asked == [{"plot": "verb"}, {"plot": "noun"}, {"cast": "verb"}, {"music": "noun"}, None, None]
    for flag in ("plot", "plot=article", "music=noun"):
        assert wordpin("generate", "--model", bundle, "--word", "plot", "--pos", flag).status == 2


def test_a_poor_real_sentence_comes_last_or_gives_way_to_a_written_one(wordpin, use, bundle):
    shutil.copytree(bundle.parent, "data/tiny")
    use(StandIn(lambda text: -3.0 if "dull" in text else 3.0))
    flags = ["generate", "--word", "music", "--length", "3-9", "--json", "-n"]
    is_poor = ["dull" in row["text"] for row in wordpin(*flags, 1000, "--real", "only").rows]
    assert is_poor == sorted(is_poor) and 0 < sum(is_poor) < len(is_poor)
    rows = wordpin(*flags, is_poor.count(False) + 1, "--real", "first").rows
    assert [row["real"] for row in rows] == [True] * is_poor.count(False) + [False]


def test_a_word_that_is_only_part_of_a_title_is_a_poor_example(use, bundle):
    use(None)
    shutil.copytree(bundle.parent, "data/tiny")
    service = Service.load("data/tiny/generator")

    def is_poor(word, text):
        constraints = service.constraints_of(Request.of({"words": word}))
        return service.corpus._is_poor(constraints.candidates([text])[0], constraints)

    assert is_poor("garden", "We saw The Secret Garden.") and not is_poor("Garden", "We saw The Secret Garden.")
    assert not is_poor("garden", "We saw the garden.")


@pytest.fixture
def unloaded(monkeypatch):
    monkeypatch.delenv("WORDPIN_CRITIC")
    loading._loaded.cache_clear()
    yield
    loading._loaded.cache_clear()


def test_a_bundle_still_writes_where_the_critic_cannot_be_had(wordpin, unloaded, model):
    result = wordpin("generate", "--model", model, "--word", "plot", "--json", "-n", 1)
    assert result.status == 0 and "not checked for sense" in result.err
    assert result.rows[0]["sense"] is None and "critic" not in result.rows[0]["receipt"]


def test_a_folder_without_the_encoder_is_refused(wordpin, unloaded, bundle, base_model, monkeypatch):
    monkeypatch.setenv("WORDPIN_CRITIC", str(base_model))
    result = wordpin("generate", "--model", bundle, "--word", "plot")
    assert result.status == 2 and "WORDPIN_CRITIC must be" in result.err


@pytest.mark.parametrize("flags", [["--total", 5], ["--word", "plot", "--format", "cloze"]])
def test_work_that_relies_on_the_critic_stops_without_it(wordpin, unloaded, bundle, monkeypatch, flags):
    result = wordpin("generate", "--model", bundle, *flags)
    assert (result.status, result.out) == (1, "") and "WORDPIN_CRITIC=off" in result.err
    monkeypatch.setenv("WORDPIN_CRITIC", "off")
    assert wordpin("generate", "--model", bundle, *flags).status == 0


def test_a_handout_takes_no_poor_sentence(wordpin, use, bundle):
    use(StandIn(lambda text: 3.0 if "dull" in text else -0.1))
    flags = ["generate", "--model", bundle, "--word", "plot", "--format", "cloze", "-n", 8]

    def are_good(result):
        return ["dull" in line for line in result.out.split("\n\n")[1].splitlines()]

    assert all(are_good(wordpin(*flags))) and not all(are_good(wordpin(*flags, "--ban", "dull", "--min-sense", 0)))
    assert "had a sense below 0.5" in wordpin(*flags, "--ban", "dull").err
