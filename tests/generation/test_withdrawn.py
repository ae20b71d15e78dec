"""Personal data that a model's corpus still has, once params.yaml says to leave it out."""

import json
import shutil
from dataclasses import replace

import polars as pl
import pytest

from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import ReadSettings, SentenceSettings
from wordpin.generation.bundle import Bundle
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.storage import sha256_of

HARMLESS = "The music was worth the 12.50 that I paid."
PERSONAL = "The music was dull, so write to ann@mail.org now. The music was all that I heard."


@pytest.mark.parametrize("has_findings", [True, False], ids=["today's splits", "an earlier release's"])
def test_its_documents_are_neither_shown_nor_sent_before_retraining(bundle, tmp_path, has_findings):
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
    assert shown() == [HARMLESS] and service.withdrawn() == {personal}
    assert service.corpus.may_show(f"doc-{harmless:016x}") and not service.corpus.may_show(f"doc-{personal:016x}")
