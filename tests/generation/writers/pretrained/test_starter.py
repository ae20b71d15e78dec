"""The starter as a writer and as a project's starting point. A tiny one stands in, tuned by the real script."""

import contextlib
import json
import os
import runpy
import shutil
from pathlib import Path

import pytest
import torch

from tests.bundles import build_pretrained_bundle
from wordpin import Generator
from wordpin.generation.constraints.novelty import COPIED
from wordpin.generation.constraints.registry import parse
from wordpin.generation.origin import model_card
from wordpin.generation.writers.pretrained import starter as starter_module
from wordpin.generation.writers.pretrained.examples import OwnPin
from wordpin.generation.writers.pretrained.settings import AdapterModel, FromStarter
from wordpin.generation.writers.pretrained.starter import fits
from wordpin.generation.writers.pretrained.starter_text import own_pins
from wordpin.generation.writers.rules import STARTER_RULES
from wordpin.inference.hub.files import find_model, same_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.lineage.learned import LEARNED, load_learned
from wordpin.lineage.manifest import Manifest
from wordpin.starter import files
from wordpin.starter.text import lines

PIPELINE = Path(__file__).parents[4] / "starter"
LINE = next(line for line in lines() if line.kind == "simple")
REAL_BASE = os.environ.get("WORDPIN_TEST_BASE")


@pytest.fixture(scope="module")
def tiny_starter(base_model, tmp_path_factory):
    folder, training = tmp_path_factory.mktemp("starter"), {"batch_size": 48, "learning_rate": 0.02}
    shutil.copy(PIPELINE / "reserved.txt", folder)
    params = {"base": str(base_model), "first": {"kinds": ["simple"], "training": training}}
    params["second"] = {"after": "first", "kinds": [], "rehearsed": 48, "training": training}
    (folder / "params.yaml").write_text(json.dumps(params))
    with contextlib.chdir(folder):
        for stage in ("first", "second"):
            runpy.run_path(str(PIPELINE / "tune.py"))["main"](stage)
    return folder / "data/second"


@pytest.fixture
def starter(tiny_starter, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MODEL", tiny_starter)
    monkeypatch.chdir(tmp_path)
    files.starter_digest.cache_clear()
    yield tiny_starter
    files.starter_digest.cache_clear()


def test_outside_a_project_the_starter_writes_and_its_sentences_replay(starter, wordpin):
    result = wordpin("generate", "--word", "plot@2", "--length", 5, "-n", 1, "--json")
    [row] = result.rows
    assert (row["tokens"][1], row["receipt"]["starter"]) == ("plot", files.starter_digest())
    assert files.STARTER in result.err and f"({files.BASE_SIZE})" in result.err
    assert "no generator here yet" in wordpin("generate", "--corpus", "movies").err
    Path("out.jsonl").write_text(result.out)
    assert wordpin("replay", "out.jsonl").out == "1 of 1 sentences replayed exactly.\n"
    [traced] = wordpin("trace", "out.jsonl", "--json").rows
    assert traced["model"] == {"digest": row["receipt"]["model"], "name": files.STARTER, "corpus": None}


def test_trace_finds_a_starter_sentence_by_its_file_and_line(starter, wordpin):
    Path("one.txt").write_text(LINE.text)
    [traced] = wordpin("trace", "one.txt", "--model", files.STARTER, "--json").rows
    nearest = traced["nearest"][0]
    assert (nearest["file"], nearest["line"]) == ("starter/sentences/simple.txt", LINE.number)
    assert (nearest["text"], nearest["similarity"]) == (LINE.text, 1)
    assert "model-written" in wordpin("trace", "one.txt", "--model", files.STARTER).out


def test_a_project_carries_on_from_the_starter_and_names_it(starter, bundle, base_model, tuned_bundle, tmp_path):
    own = build_pretrained_bundle(bundle, base_model, tmp_path, FromStarter())
    manifest, generator = Manifest.load(own), Generator.load(own)
    assert (manifest.starter, manifest.format_version) == (files.starter_digest(), 4)
    assert manifest.starter[:12] in model_card(manifest) and manifest.rules["drafts"] == STARTER_RULES.drafts
    assert generator.generate("plot", n=1)[0].receipt["starter"] == manifest.starter
    # The rehearsed sentences are not counted as the corpus's.
    assert (load_learned(own / LEARNED)["writer"] == load_learned(tuned_bundle / LEARNED)["writer"]).all()

    def likeness(bundle):
        ours, theirs = (Adapters.load(each).weights for each in (bundle / "writer", starter))
        return torch.cosine_similarity(*(torch.cat([w[key].flatten() for key in ours]) for w in (ours, theirs)), dim=0)

    assert likeness(own) > likeness(tuned_bundle)
    for model, fault in ((files.STARTER, COPIED), (own, COPIED), (tuned_bundle, None)):
        assert parse({"length": (3, 30)}, Generator.load(model)._service.info).fault(LINE.text) == fault
    assert (Manifest.load(tuned_bundle).starter, Manifest.load(tuned_bundle).format_version) == (None, 4)


def test_the_starter_fits_only_its_own_weights_wherever_they_are(starter, base_model, tmp_path):
    copy = find_model(str(shutil.copytree(base_model, tmp_path / "copy")))
    assert fits(copy, AdapterModel()) and not fits(copy, AdapterModel(rank=8))
    assert not fits(copy._replace(sha256=copy.sha256 | {"model.safetensors": "other"}), AdapterModel())


@pytest.mark.parametrize(
    ("words", "text", "pins"),
    [
        (["put off"], "she puts off work", [(1, 3, "put off")]),
        (["put off"], "off we went and put it off", [(4, 5, "put"), (6, 7, "off")]),
        (["dog", "throw", "cat"], "he threw the dogs a ball", [(1, 2, "throw"), (3, 4, "dog")]),
        (["the", "the"], "the cat and the dog", [(0, 1, "the"), (3, 4, "the")]),
    ],
)
def test_a_lines_words_are_found_in_any_form(words, text, pins):
    assert own_pins(words, tuple(text.split())) == [OwnPin(range(start, stop), lemma) for start, stop, lemma in pins]


@pytest.mark.slow
@pytest.mark.skipif(REAL_BASE is None, reason="WORDPIN_TEST_BASE names no folder")
def test_the_shipped_starter_writes_the_meaning_that_is_asked_for(monkeypatch):
    monkeypatch.setattr(starter_module, "same_model", lambda *record: same_model(REAL_BASE, None, record[-1]))
    generator = Generator.load(files.STARTER)
    clues = {"river": {"river", "water", "stream", "fish", "boat"}, "money": {"money", "account", "cash", "loan"}}
    for meaning in clues:
        sentences = generator.generate("bank", meaning={"bank": meaning}, n=10)
        shown = {name: sum(bool(own & set(each.tokens)) for each in sentences) for name, own in clues.items()}
        assert shown[meaning] > 2 * (sum(shown.values()) - shown[meaning])
