import pytest

from wordpin.corpus.readers import archives, prose, tables
from wordpin.corpus.readers import documents as readers
from wordpin.errors import UserError


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "a" * 3001), ("b.txt", "and on\n" * 500), ("a.csv", 'text\n"' + "a\n" * 1600 + '"')]
)
def test_a_record_past_the_limit_is_refused(read_sentences, monkeypatch, name, content):
    for module in (archives, prose, readers, tables):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 3000)
    with pytest.raises(UserError, match=r"line [12]: the record is .*long"):
        read_sentences(name, content, document="paragraph")
