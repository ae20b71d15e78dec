import polars as pl
import pytest

from tests.helpers import table_of
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import SentenceSettings
from wordpin.errors import UserError


def test_every_dropped_sentence_has_a_reason(tmp_path):
    texts = ["This one stays.", "", "1 2 3 4", "Hi.", "Caf\ufffd is open.", "a b c d e f g h"]
    found = [Document("a", 1, text, None, ("x",)) for text in texts] + [
        Document("a", 1, "No label here.", None, (None,))
    ]
    counts = write_sentences(found, ["kind"], SentenceSettings(max_tokens=6, drop_unlabelled=True), tmp_path / "s")
    dropped = {"no_words": 2, "damaged_characters": 1, "too_short": 1, "too_long": 1, "unlabelled": 1}
    assert counts == {
        "documents": 7,
        "sentences": 7,
        "dropped": {"excluded": 0, "boilerplate": 0, "quoted": 0, "personal": 0, **dropped},
        "personal": {"kinds": {}, "places": []},
        "placeholders": 0,
    }
    assert pl.read_parquet(tmp_path / "s")["text"].to_list() == ["This one stays."]


def test_an_empty_corpus_is_refused(tmp_path):
    with pytest.raises(UserError, match="no usable sentence"):
        write_sentences([], [], SentenceSettings(), tmp_path / "s")


def test_repairs_leave_a_documents_id_as_the_first_release_had_it():
    texts = [
        r"The ﬁsh was <unk>.\n\nSee https://example.org/a_b now.",
        "Take:\n1. A coat\n2. A hat",
        "Plan B. Then go.",
    ]
    assert table_of(*texts)["document"].unique(maintain_order=True).to_list() == [
        5895000381450350371,
        3349524668272069779,
        15274829524317523816,
    ]
