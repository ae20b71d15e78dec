import polars as pl

from tests.helpers import table_of, vocabulary_of
from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.prepare.encode import encode
from wordpin.storage import write_table


def test_encoding_round_trip(tmp_path):
    vocabulary = vocabulary_of("cat", "saw")
    split = table_of("cat saw <unk>", "nothing known", "saw").with_columns(
        pl.Series("label:mood", ["good", "bad", None])
    )
    table, dropped = encode(split.lazy(), vocabulary, {"mood": ["bad", "good"]})
    write_table(tmp_path / "a.parquet", table.to_arrow())
    sentences = Sentences.load(tmp_path / "a.parquet")
    assert dropped == 1
    assert [vocabulary.decode(ids) for ids in sentences] == [["cat", "saw", "<unk>"], ["saw"]]
    assert sentences.labels["mood"].tolist() == [1, NO_LABEL]
