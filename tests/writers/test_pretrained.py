import itertools
import json
import re
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.helpers import NOUNS, PRAISE, needs_cuda
from wordpin import Generator, ShortfallWarning
from wordpin.generator.bundle import write_bundle
from wordpin.hub.files import find_model
from wordpin.lineage.manifest import Manifest, Origin
from wordpin.paths import CorpusPaths
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.prompts import TUNED
from wordpin.writers.pretrained.settings import AdapterModel
from wordpin.writers.pretrained.tree import ROOT, Tree

CPU = torch.device("cpu")
WORDS = [*NOUNS, *PRAISE["0"], *PRAISE["1"], "the", "and", "was", "didn't"]
PHRASES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join)


def places(phrase, tokens):
    words = phrase.split()
    return [at + 1 for at in range(len(tokens)) if tokens[at : at + len(words)] == words]


@settings(max_examples=25)
@given(
    words=st.dictionaries(PHRASES, st.none() | st.integers(1, 9), max_size=2),
    length=st.integers(8, 12),
    ban=st.lists(PHRASES, max_size=3),
    allow=st.none() | st.lists(st.sampled_from(WORDS), min_size=12, unique=True),
)
def test_every_sentence_meets_every_constraint_in_whole_words(tuned, words, length, ban, allow):
    with warnings.catch_warnings(action="ignore", category=ShortfallWarning):
        try:
            sentences = tuned.generate(words, length=(length, length + 2), ban=ban, allow=allow, n=2)
        except ValueError as error:
            assert re.search("both pinned and banned|needs? position|do not fit", str(error))
            sentences = []
    assume(sentences)
    for sentence in sentences:
        tokens = re.findall(r"\w+(?:['-]\w+)*|\S", sentence.text.lower())
        assert length <= len(tokens) <= length + 2
        assert all(at in places(word, tokens) if at else places(word, tokens) for word, at in words.items())
        assert not any(places(phrase, tokens) for phrase in ban)
        assert not allow or set(tokens) <= {*allow, *" ".join(words).split(), *",.!?"}


@pytest.mark.parametrize("word", ["naïveté", "日本", "$3.50", "Mr. Hale", "well-made", "("])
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
def test_labels_reach_the_writer_and_are_judged_by_its_own_discriminator(tuned):
    writer, written = tuned._service.writer, []
    for column, value in enumerate(["negative", "positive"]):
        sentences = [s for seed in range(4) for s in tuned.generate("plot", labels={"sentiment": value}, seed=seed)]
        written.append(texts := [sentence.text for sentence in sentences])
        found = writer.classify(texts, "sentiment")[:, column]
        assert [s.labels["sentiment"] for s in sentences] == pytest.approx(found, abs=0.01) and found.min() > 0.6
        pairs = itertools.permutations(PRAISE[str(column)], 2)
        clear = [f"I thought the plot was {first} and {second}." for first, second in pairs]
        assert writer.classify(clear, "sentiment")[:, column].mean() > 0.6
    assert all(written) and set(written[0]).isdisjoint(written[1])


def test_training_sentences_are_known_by_their_words(tuned):
    trained_on = tuned._service.writer.scope.trained_on
    assert trained_on([["the", "plot", "was", "dull", "!"], ["the", "plot", "was", "zebra", "."]]) == [True, False]


def test_threads_may_share_it(tuned):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: tuned.generate("hero", n=2), range(3))) == [tuned.generate("hero", n=2)] * 3


def test_a_tree_with_a_cache_scores_as_the_library_does_one_by_one(base_model):
    network, tree = (
        AdapterNetwork.for_writing(find_model(str(base_model)), None, CPU),
        Tree(cache=transformers.DynamicCache()),
    )
    library = transformers.AutoModelForCausalLM.from_pretrained(base_model)
    trunk = tree.add(ROOT, [0, 5, 6])
    network(tree, [trunk])
    found = network(tree, [tree.add(trunk, [7, 8]), tree.add(trunk, [9])]).cpu()
    wanted = [library(torch.tensor([row])).logits[0, -1].log_softmax(0) for row in ([0, 5, 6, 7, 8], [0, 5, 6, 9])]
    torch.testing.assert_close(found, torch.stack(wanted), atol=0.02, rtol=0)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_merged_adapters_give_what_training_gave(base_model, tmp_path, device):
    trained = AdapterNetwork(find_model(str(base_model)), AdapterModel(rank=2), TUNED).to(device)
    for weight in trained.state_dict().values():
        weight.normal_(std=0.1)
    trained.save(tmp_path)
    networks = (
        trained,
        AdapterNetwork.for_writing(trained.base, tmp_path, torch.device(device)),
        AdapterNetwork(trained.base, None, TUNED),
    )
    first, merged, untuned = (network(tree := Tree(), [tree.add(ROOT, [0, 5, 6])]).cpu() for network in networks)
    torch.testing.assert_close(merged, first, atol=0.02, rtol=0)
    assert (first - untuned).abs().max() > 0.2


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


def test_a_model_without_a_start_token_is_named(base_model, tmp_path):
    config = shutil.copytree(base_model, tmp_path / "copy") / "tokenizer_config.json"
    config.write_text(json.dumps({k: v for k, v in json.loads(config.read_text()).items() if k != "bos_token"}))
    with pytest.raises(ValueError, match="has no start token"):
        Generator.load(f"hf:{config.parent}")
