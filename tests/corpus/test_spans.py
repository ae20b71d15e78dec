from hypothesis import given
from hypothesis import strategies as st

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import UNK

SENTENCE = st.lists(st.sampled_from([UNK, 3, 4, 5]), min_size=1, max_size=8)


def holds(sentence, span):
    return UNK not in span and any(sentence[at : at + len(span)] == span for at in range(len(sentence)))


@given(st.lists(SENTENCE, min_size=1, max_size=6), SENTENCE)
def test_the_longest_span_is_that_of_a_plain_search(train, words):
    spans = [words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    longest = max((len(span) for span in spans if any(holds(sentence, span) for sentence in train)), default=0)
    found = TextIndex(Sentences.of(train), 6).longest_span(words)
    assert (found.length if found else 0) == longest
    assert not found or holds(train[found.row], words[found.start : found.start + found.length])


def test_the_nearest_sentences_share_words_in_order():
    index = TextIndex(Sentences.of([[6, 5, 4, 3], [7, 8], [3, 4, 5, 7], [3, 4, 5, 6]]), 9)
    assert index.nearest([3, 4, 5, 6], 5) == [(3, 1), (2, 0.75), (0, 0.25)]
