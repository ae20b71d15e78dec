import itertools
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.helpers import NOUNS, PRAISE
from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.bundle import write_bundle
from wordpin.generation.constraints import registry
from wordpin.generation.request import Request
from wordpin.generation.writers.base import misspelt_words
from wordpin.generation.writers.model_info import info_without_corpus
from wordpin.lineage.manifest import Manifest, Origin
from wordpin.paths import CorpusPaths


@pytest.mark.parametrize(
    "word",
    [
        "naïveté",
        "日本",
        "$3.50",
        "Mr. Hale",
        "well-made",
        "(",
        "C++",
        "C#",
        "20°C",
        ".NET",
        "ann@example.org",
        "friend(s)",
    ],
)
@pytest.mark.filterwarnings("ignore:.*neither the corpus")
def test_any_word_can_be_pinned(tuned, word):
    texts = [sentence.text for sentence in tuned.generate(word, n=2)]
    assert [word in text or text.startswith(word.capitalize()) for text in texts] == [True] * 2


@pytest.mark.parametrize(
    ("words", "pattern"),
    [(["?"], r"[^?.]+\?"), (["the plot@2", "plot@3"], r"\S+ the plot\b.*"), (["a@2", "ending@3"], r"\S+ a ending\b.*")],
)
def test_pins_may_close_the_sentence_overlap_or_overrule_the_article(tuned, words, pattern):
    assert [bool(re.fullmatch(pattern, s.text)) for s in tuned.generate(words, length=7, n=2)] == [True] * 2


@pytest.mark.parametrize(
    ("request_", "reason"),
    [({"words": ["the plot@1", "was dull"], "length": 3}, "do not fit"), ({"words": "(", "ban": ")"}, "is banned")],
)
def test_an_impossible_request_is_refused(tuned, request_, reason):
    with pytest.raises(ValueError, match=reason):
        tuned.generate(**request_)


def test_a_word_that_nobody_knows_gets_a_warning_and_is_written(tuned, tuned_bundle, wordpin):
    with pytest.warns(UserWarning, match="'musik' is in neither .* Nearest known words: music"):
        assert "musik" in tuned.generate("musik", n=1)[0].tokens
    assert wordpin("generate", "--model", tuned_bundle, "--word", "zebra", "-n", 1).err == ""


@pytest.mark.filterwarnings("ignore::wordpin.ShortfallWarning")  # what so tiny a model finds depends on the processor
def test_labels_are_judged_by_its_own_discriminator_which_has_learned_them(tuned):
    writer, clear = tuned._service.writer, []
    for column, value in enumerate(["negative", "positive"]):
        sentences = [s for seed in range(4) for s in tuned.generate("plot", labels={"sentiment": value}, seed=seed)]
        assert sentences
        found = writer.info.classify([sentence.text for sentence in sentences], "sentiment")[:, column]
        assert [s.labels["sentiment"] for s in sentences] == pytest.approx(found, abs=0.01) and found.min() > 0.6
        pairs = itertools.product(NOUNS, itertools.permutations(PRAISE[str(column)], 2))
        texts = [f"I thought the {noun} was {first} and {second}." for noun, (first, second) in pairs]
        clear.append(writer.info.classify(texts, "sentiment")[:, 1])
    # The share of pairs that it puts in the right order, which no shift of its calibration moves. Chance gives a half.
    assert (clear[0][:, None] < clear[1]).mean() > 0.7


def test_training_sentences_are_known_by_their_words(tuned):
    trained_on = tuned._service.writer.info.trained_on
    assert trained_on([["the", "plot", "was", "dull", "!"], ["the", "plot", "was", "zebra", "."]]) == [True, False]


def test_a_pin_that_the_corpus_would_cut_up_is_one_token_with_its_place(tuned):
    [sentence] = tuned.generate([".NET@2", "C++"], length=8, n=1)
    assert len(sentence.tokens) == 8 and sentence.tokens[1] == ".net"
    assert {sentence.text[pin["start"] : pin["end"]] for pin in sentence.pins} == {".NET", "C++"}


def test_an_address_takes_no_capital_at_the_start(tuned):
    assert tuned.generate("ann@example.org@1", n=1)[0].text.startswith("ann@example.org")


def test_threads_may_share_it(tuned):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: tuned.generate("hero", n=2), range(3))) == [tuned.generate("hero", n=2)] * 3


def test_a_model_as_it_is_obeys_and_its_receipts_replay(base_model, wordpin, tmp_path):
    model = "--model", f"hf:{base_model}"
    result = wordpin("generate", *model, "--word", "zebra@3", "--length", 6, "-n", 2, "--json")
    assert [(row["tokens"][2], len(row["tokens"])) for row in result.rows] == [("zebra", 6)] * 2
    assert len(result.rows[0]["receipt"]["base"]["sha256"]["model.safetensors"]) == 64
    (tmp_path / "out.jsonl").write_text(result.out)
    assert "2 of 2 sentences replayed" in wordpin("replay", tmp_path / "out.jsonl", *model).out


def test_a_changed_base_is_refused_and_an_embedded_one_needs_no_other(tuned_bundle, base_model, tuned, tmp_path):
    paths, manifest = CorpusPaths("tiny", tuned_bundle.parents[2]), Manifest.load(tuned_bundle)
    origin = {key: getattr(manifest, key) for key in Origin.model_fields}
    parameters = manifest.parameters | {"pretrained": manifest.parameters["pretrained"] | {"embed_base": True}}
    write_bundle(paths, tmp_path / "whole", Origin(**origin | {"parameters": parameters}))
    config = base_model / "config.json"
    before = config.read_text()
    try:
        config.write_text(before + " ")
        with pytest.raises(ValueError, match=r"config\.json is not the file"):
            Generator.load(tuned_bundle)
        assert Generator.load(tmp_path / "whole").generate("hero")[0].text == tuned.generate("hero")[0].text
    finally:
        config.write_text(before)
    info = Generator.load(tmp_path / "whole")._service.info
    shutil.rmtree(tmp_path / "whole")  # as the temporary copy of a signed or registered bundle is
    assert info.classifier.embedding and info.classify(["The plot was dull."], "sentiment").shape == (1, 2)


def test_a_model_without_a_start_token_is_named(base_model, tmp_path):
    config = shutil.copytree(base_model, tmp_path / "copy") / "tokenizer_config.json"
    config.write_text(json.dumps({k: v for k, v in json.loads(config.read_text()).items() if k != "bos_token"}))
    with pytest.raises(ValueError, match="has no start token"):
        Generator.load(f"hf:{config.parent}")


def test_a_slip_that_the_corpus_makes_too_gets_a_warning_and_a_rare_word_does_not():
    words = ["<unk>", "<sos>", "<eos>", "definitely", "lot", *"abcdefgh", "definately", "alot", "edamame"]
    info = replace(info_without_corpus(4), vocabulary=Vocabulary(words, list(range(len(words), 0, -1)), words))
    constraints = registry.parse(Request.of({"words": ["definately", "alot", "edamame", "lot"]}).values, info)
    assert [warning.rpartition(" ")[2] for warning in misspelt_words(constraints)] == ["definitely.", "lot."]
