import polars as pl
import pytest

from tests.helpers import table_of, vocabulary_of
from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.prepare.encode import encode
from wordpin.corpus.readers.glove import read_glove
from wordpin.corpus.vocabulary import RESERVED, UNK
from wordpin.errors import UserError
from wordpin.storage import write_table


def test_words_are_kept_by_count_with_their_usual_case():
    train = table_of("The cat saw Ann.", "The dog saw the cat", "then ann saw ann").lazy()
    vocabulary = build_vocabulary(train, min_count=2)
    assert vocabulary.words == [*RESERVED, "ann", "saw", "the", "cat"]
    assert vocabulary.written[len(RESERVED) :] == ["Ann", "saw", "the", "cat"]
    assert vocabulary.counts[UNK] == 3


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


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_glove_gives_vectors_and_coverage(tmp_path, header):
    (tmp_path / "g.txt").write_text(header + '" 1 2\nnan 3 4\n. . . 7 8\nother 5 6\n')
    vocabulary = vocabulary_of("nan", '"', ".", "absent")
    vectors, coverage = read_glove(tmp_path / "g.txt", "*", vocabulary)
    assert vectors[vocabulary.encode(["nan", '"'])].tolist() == [[3, 4], [1, 2]]
    assert vectors[vocabulary.ids["absent"]].any()
    assert coverage == {"dimension": 2, "word_coverage": 0.5, "token_coverage": 0.5}


@pytest.mark.parametrize(
    ("content", "message"),
    [("cat 1 2\ndog 1", "line 2"), ("cat 1 x", "line 1"), ("cat 1 nan", "line 1"), ("dog 1 2", "no word")],
)
def test_a_bad_glove_file_is_refused(tmp_path, content, message):
    (tmp_path / "g.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        read_glove(tmp_path / "g.txt", "*", vocabulary_of("cat"))
