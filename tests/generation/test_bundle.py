"""All that decides a bundle's sentences is in the bundle, and is checked."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from wordpin import Generator
from wordpin.audit.verify import _bundle
from wordpin.generation.bundle import Bundle, write_bundle
from wordpin.generation.writers.pretrained import prompts
from wordpin.lineage.manifest import Manifest, Origin
from wordpin.paths import CorpusPaths
from wordpin.storage import sha256_of


def texts(generator):
    return [sentence.text for sentence in generator.generate("hero", n=10)]


@pytest.mark.parametrize("added", ["base/model.safetensors", "removed.parquet", "writer/other.json"])
def test_a_file_that_the_manifest_does_not_list_is_refused(tuned_bundle, base_model, tmp_path, added):
    copy = shutil.copytree(tuned_bundle, tmp_path / "copy")
    (copy / added).parent.mkdir(exist_ok=True)
    shutil.copyfile(base_model / "model.safetensors", copy / added)
    with pytest.raises(ValueError, match=f"{added} was added"):
        Generator.load(copy)
    assert [added in problem for problem in _bundle(copy)] == [True]


def test_notes_and_hidden_files_in_a_bundle_do_no_harm(bundle, generator, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    for name in ("notes.txt", "out.parquet", "mine/notes.txt", "writer/.DS_Store"):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text("mine")
    assert texts(Generator.load(copy)) == texts(generator)


def test_a_bundle_can_be_written_with_other_rules_and_keeps_to_them(tuned_bundle, tuned, tmp_path):
    manifest, usual = Manifest.load(tuned_bundle), Bundle.load(tuned_bundle).writer.rules
    assert {"ranks_a_letter", "longest_word", "short_word"} <= manifest.rules.keys()
    origin = Origin(**{key: getattr(manifest, key) for key in Origin.model_fields})
    rules = replace(usual, longest_word=1)  # so it cannot go on with a word of several tokens
    other = write_bundle(CorpusPaths("tiny", tuned_bundle.parents[2]), tmp_path / "other", origin, rules)
    assert other.digest != manifest.digest
    assert Bundle.load(tmp_path / "other").writer.rules == rules
    assert texts(Generator.load(tmp_path / "other")) != texts(tuned)


def test_the_prompts_are_the_bundles_own(tuned_bundle, tuned, tmp_path, monkeypatch):
    monkeypatch.setattr(prompts, "TUNED", prompts.InputFormat(opening="Other words\n"))
    assert texts(Generator.load(tuned_bundle)) == texts(tuned)
    copy = shutil.copytree(tuned_bundle, tmp_path / "copy")
    facts = json.loads((path := copy / "writer/model.json").read_text())
    path.write_text(json.dumps(facts | {"format": facts["format"] | {"end": " is"}}))
    manifest = Manifest.load(copy)
    manifest.model_copy(update={"files": manifest.files | {"writer/model.json": sha256_of(path)}}).save(copy)
    assert texts(Generator.load(copy)) != texts(tuned)


def test_the_device_can_keep_a_writer_off_a_card(tuned_bundle, wordpin, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    [row] = wordpin("generate", "--model", tuned_bundle, "--device", "cpu", "-n", 1, "--json").rows
    assert row["receipt"]["platform"]["gpu"] == "none"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="no such device"):
        Generator.load(tuned_bundle, device="cuda")


def test_training_on_a_card_uses_only_the_attention_that_is_deterministic():
    """In a process of its own, since these settings hold for the whole of it."""
    code = """
import torch
from wordpin.models.training.devices import choose_device
torch.cuda.is_available = lambda: True
torch.cuda.get_device_capability, torch.cuda.get_arch_list = lambda: (9, 0), lambda: ["sm_90"]
choose_device("cuda")
print([getattr(torch.backends.cuda, f"{name}_sdp_enabled")() for name in ("flash", "mem_efficient", "cudnn", "math")])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[False, False, False, True]\n"
