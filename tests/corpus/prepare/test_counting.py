from tests.helpers import table_of
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.vocabulary import RESERVED, UNK


def test_words_are_kept_by_count_with_their_usual_case():
    train = table_of("The cat saw Ann.", "The dog saw the cat", "then ann saw ann").lazy()
    vocabulary = build_vocabulary(train, min_count=2)
    assert vocabulary.words == [*RESERVED, "ann", "saw", "the", "cat"]
    assert vocabulary.written[len(RESERVED) :] == ["Ann", "saw", "the", "cat"]
    assert vocabulary.counts[UNK] == 3
