import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordpin.corpus.prepare.cleaning import cased_tokens, clean
from wordpin.text.repairs import BREAK, repaired
from wordpin.text.rules import plain_characters
from wordpin.text.tokens import Tokeniser

WORDS = "good bad The I a U S no Mr etc can n't 's 3 50 com é ß ı 日本 &amp; <br> <i> -LRB- '' ``"
REPAIRED = "ﬁ @ www. Ph D <unk> _num_ UNK"
PARTS = [
    *WORDS.split(),
    *REPAIRED.split(),
    *" " * 8,
    *".....,--'\"’—…!?()/$%&_:\n\t\u00a0\u0301",
]


def test_a_released_bundle_keeps_its_tokens():
    assert Tokeniser(version=1)("ﬁg, Ph.D. a@b.org") == ["ﬁg", ",", "ph", ".", "d", ".", "a", "@", "b.org"]
    assert Tokeniser()("ﬁg, Ph.D. a@b.org") == ["fig", ",", "ph.d.", "a@b.org"]


@pytest.mark.parametrize("split_contractions", [False, True])
@given(texts=st.lists(st.lists(st.sampled_from(PARTS), max_size=14).map("".join), min_size=25, max_size=25))
def test_one_string_gets_the_tokens_that_it_gets_in_a_corpus(texts, split_contractions):
    column = pl.DataFrame({"text": [repaired(plain_characters(text)).replace(BREAK, "\n") for text in texts]})
    in_corpus = column.select(cased_tokens(clean(pl.col("text")), split_contractions=split_contractions))["text"]
    assert list(map(Tokeniser(split_contractions).cased, texts)) == [row.split() for row in in_corpus]


def test_marks_between_words_part_them():
    assert Tokeniser()("Good--bad, wait...what") == ["good", "--", "bad", ",", "wait", "...", "what"]
