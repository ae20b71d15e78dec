import pytest
from hypothesis import given

from tests.evaluation.plain_bleu import TEXTS, plain_bleu
from wordpin.corpus.encoded import Sentences
from wordpin.evaluation.diversity import copied, distinct_share, self_bleu


@given(TEXTS)
def test_self_bleu_takes_all_other_sentences_as_references(texts):
    assert self_bleu(texts) == pytest.approx([plain_bleu(s, texts[:n] + texts[n + 1 :]) for n, s in enumerate(texts)])


def test_distinct_ngrams_and_copies():
    assert distinct_share(["abab", "ab"], 2) == 2 / 4
    assert copied(Sentences.of([[3, 4], [4, 3], [3]]), Sentences.of([[3, 4], [5]])).tolist() == [True, False, False]
