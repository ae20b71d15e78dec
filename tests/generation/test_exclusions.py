"""Removed text and personal data are never written, shown or sent, even before the model is retrained."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from wordpin import Generator
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.removed import FILE, Removed, keys_of
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.generation.bundle import Bundle
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.removals import add_entry
from wordpin.storage import sha256_of
from wordpin.text.tokens import Tokeniser


@pytest.mark.parametrize(
    ("text", "is_removed"),
    [
        ("DO you have money!", True),
        ("So do you have money for it?", True),
        ("Do you have any money?", False),
        ("I agree!", True),
        ("I agree with her.", False),
    ],
)
def test_a_removed_sentence_is_known_in_any_case_and_a_long_one_inside_another(tmp_path, text, is_removed):
    Removed.save(tmp_path, keys_of(map(Tokeniser(), ["Do you have money?", "I agree."])))
    assert Removed.load(tmp_path).is_in(Tokeniser()(text)) == is_removed


@pytest.mark.parametrize("fixture", ["bundle", "tuned_bundle"])
def test_neither_writer_writes_it_even_where_copies_are_allowed(request, fixture, tmp_path):
    folder, asked = (
        shutil.copytree(request.getfixturevalue(fixture), tmp_path / "model"),
        {"allow_copies": True, "n": 3},
    )
    first = Generator.load(folder).generate("music", **asked)[0]
    Removed.save(folder, keys_of([first.tokens]))
    manifest = Manifest.load(folder)
    manifest.model_copy(update={"files": manifest.files | {FILE: sha256_of(folder / FILE)}}).save(folder)
    later = Generator.load(folder).generate("music", **asked)
    assert later and first.text not in [sentence.text for sentence in later]


@pytest.fixture
def project(bundle, tmp_path, monkeypatch):
    shutil.copytree(bundle.parent, tmp_path / "shop/data/tiny")
    (tmp_path / "shop/params.yaml").write_text("corpora:\n  tiny:\n    exclude: []\n")
    monkeypatch.chdir(tmp_path / "shop")


def exclude(entry):
    Path("params.yaml").write_text(json.dumps({"corpora": {"tiny": {"exclude": [entry]}}}))


def test_a_loaded_model_stops_at_once_and_its_other_receipts_still_replay(project, wordpin):
    generator = Generator.load("data/tiny/generator")
    first, *others = before = generator.generate("music", n=4)
    keys = [f"{key:016x}" for key in keys_of([first.tokens])]
    add_entry("tiny", "excluded", documents=[document := "doc-0123456789abcdef"], keys=keys)
    exclude(document)
    others = [each for each in others if first.text[:-1].lower() not in each.text.lower()]
    after = generator.generate("music", n=4)
    assert len(after) == 4 and after[: len(others)] == others and first.text not in map(str, after)

    Path("out.jsonl").write_text("\n".join(json.dumps(vars(each)) for each in before))
    said = wordpin("replay", "out.jsonl", "--model", "data/tiny/generator").out
    assert "line 1: its text has since been removed" in said and f"{len(others)} of 4 sentences replayed" in said


def test_an_exclusion_that_is_written_by_hand_holds_at_once_too(project):
    generator = Generator.load("data/tiny/generator")
    real = generator.generate("music", real="only", length=5, n=1)[0]
    asked = {"words": {real.text: 1}, "length": 5, "allow_copies": True, "n": 1}
    assert generator.generate(**asked)[0].text == real.text
    exclude(f"{real.source['file']}:{real.source['line']}")
    [answer] = generator.answer([asked])
    assert not answer["sentences"] and "removed from the corpus" in answer["shortfall"]


def test_another_kind_of_projects_settings_exclude_nothing(bundle, tmp_path, monkeypatch):
    shutil.copytree(bundle, tmp_path / "model")
    (tmp_path / "dvc.yaml").touch()
    (tmp_path / "params.yaml").write_text("train: {epochs: 3}\n")
    monkeypatch.chdir(tmp_path)
    assert Generator.load("model").generate("music", n=1)


HARMLESS = "The music was worth the 12.50 that I paid."


PERSONAL = "The music was dull, so write to ann@mail.org now. The music was all that I heard."


@pytest.mark.parametrize("has_findings", [True, False], ids=["today's splits", "an earlier release's"])
def test_personal_documents_are_neither_shown_nor_sent_before_retraining(bundle, tmp_path, has_findings):
    data = shutil.copytree(bundle.parent, tmp_path / "data/tiny")
    (data / "reviews.csv").write_text(f'text,label\n"{HARMLESS}",1\n"{PERSONAL}",0\n')
    documents, split = read_documents(data / "reviews.csv", "*", ReadSettings()), data / "splits/train.parquet"
    write_sentences(documents, [], SentenceSettings(), split, personal="keep")
    table = pl.read_parquet(split)
    table.drop([] if has_findings else ["personal"]).write_parquet(split)
    harmless, personal = table["document"].unique(maintain_order=True)
    model = Bundle.load(bundle)
    manifest = model.manifest.model_copy(update={"splits": {"splits/train.parquet": sha256_of(split)}})
    service = Service.of(replace(model, manifest=manifest))
    service.root = tmp_path

    def shown():
        [answer] = service.answers([Request.of({"words": "music", "real": "only", "n": 5, "length": "3-20"})])
        return [sentence.text for sentence in answer.sentences]

    assert "The music was all that I heard." in shown() and service.corpus.may_show(f"doc-{personal:016x}")
    (tmp_path / "params.yaml").write_text(json.dumps({"corpora": {"tiny": {"read": {"personal": "drop"}}}}))
    assert shown() == [HARMLESS] and service.excluded_documents() == {personal}
    assert service.corpus.may_show(f"doc-{harmless:016x}") and not service.corpus.may_show(f"doc-{personal:016x}")
