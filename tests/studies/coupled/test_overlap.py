import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK
from wordpin.studies.coupled.overlap import NgramIndex

sentence_lists = st.lists(st.lists(st.sampled_from([UNK, 3, 4, 4]), min_size=1, max_size=8), min_size=1, max_size=8)


@given(sentence_lists, sentence_lists, st.integers(3, 5), st.integers(0, 7))
def test_overlap_equals_a_plain_count(generated, reference, size, place):
    def ngrams(words):
        return [tuple(words[start : start + size]) for start in range(len(words) - size + 1)]

    known = {gram for words in reference for gram in ngrams(words) if UNK not in gram}
    pivots = [place % len(words) + 1 for words in generated]
    around = [
        [gram for first, gram in enumerate(ngrams(words), start=1) if first < pivot < first + size - 1]
        for words, pivot in zip(generated, pivots, strict=True)
    ]
    found, totals = NgramIndex(Sentences.of(reference), size).overlap(Sentences.of(generated), np.array(pivots))
    assert totals.tolist() == [len(grams) for grams in around]
    assert found.tolist() == [sum(gram in known for gram in grams) for grams in around]
