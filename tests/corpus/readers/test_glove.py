import pytest

from tests.helpers import vocabulary_of
from wordpin.corpus.readers.glove import read_glove
from wordpin.errors import UserError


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
