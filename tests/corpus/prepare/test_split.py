import polars as pl
import pytest

from wordpin.corpus.prepare import sentences as sentences_module
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.prepare.split import write_splits
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import SPLITS, SentenceSettings, SplitSettings


def documents(numbers):
    return [
        Document("a.csv", n, f"First of {n}. Second of {n}. The same again.", None, (f"v{n % 2}",)) for n in numbers
    ]


@pytest.fixture
def split(tmp_path):
    def split(documents, **settings):
        write_sentences(documents, ["kind"], SentenceSettings(), tmp_path / "s.parquet")
        counts = write_splits(tmp_path / "s.parquet", SplitSettings(**settings), tmp_path)
        tables = [pl.read_parquet(tmp_path / f"{name}.parquet").with_columns(split=pl.lit(name)) for name in SPLITS]
        return pl.concat(tables), counts

    return split


def test_documents_stay_together_and_keep_their_origin(split):
    table, counts = split(documents(range(2000)))
    assert table.group_by("document").agg(pl.col("split").n_unique())["split"].max() == 1
    assert counts["dropped"] == {"duplicate": 1999, "beyond_sample": 0}
    assert [size / 4001 for size in counts["splits"].values()] == pytest.approx([0.8, 0.1, 0.1], abs=0.02)
    assert table.filter(line=7).select("file", "text", "label:kind").rows() == [
        ("a.csv", "First of 7.", "v1"),
        ("a.csv", "Second of 7.", "v1"),
    ]


def test_a_document_keeps_its_split_when_the_corpus_grows_or_is_reordered(split):
    def places(table):
        return set(table.filter(pl.col("text").str.starts_with("First")).select("text", "split").rows())

    before = places(split(documents(range(300)))[0])
    assert before < places(split(documents(reversed(range(600))))[0])
    assert before != places(split(documents(range(300)), seed=1)[0])


def test_the_sample_is_exact_and_from_all_over_the_corpus(split):
    table, counts = split(documents(range(1000)), max_sentences=501)
    assert (table.height, counts["dropped"]["beyond_sample"]) == (501, 1500)
    assert table["line"].mean() == pytest.approx(500, abs=60)


def test_the_batch_size_does_not_change_the_result(split, monkeypatch):
    whole = split(documents(range(50)))[0]
    monkeypatch.setattr(sentences_module, "BATCH_CHARACTERS", 500)
    assert split(documents(range(50)))[0].equals(whole)


def test_own_splits_are_kept_and_a_repeat_leaves_train(split):
    rows = [
        ("In both sets.", "train"),
        ("Only in train.", "train"),
        ("In dev only.", "dev"),
        ("in both sets .", "test"),
    ]
    table, counts = split([Document("a", 1, text, name, (None,)) for text, name in rows])
    assert table["text"].to_list() == ["Only in train.", "In dev only.", "in both sets."]
    assert counts["own_splits"]


def test_dev_is_taken_from_train_where_a_corpus_has_only_train_and_test(split):
    table, _ = split([each._replace(split="test" if each.line < 50 else "train") for each in documents(range(1000))])
    assert table.filter(split="test")["line"].unique().sort().to_list() == list(range(50))
    assert 130 < table.filter(split="dev").height < 250
