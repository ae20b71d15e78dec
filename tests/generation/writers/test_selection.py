import numpy as np

from tests.inference.critic.stand_in import StandIn
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.labelling import balanced_rows
from wordpin.generation.writers.selection import by_plainness, by_sense


def test_a_sentence_that_says_something_comes_before_a_bland_one_a_name_and_a_fragment():
    common, rare = ["it", "was", "not", "that", "at", "all", "the", ".", "and", "anna"], ["storm", "sank", "boats"]
    words = [*common, *(f"w{number}" for number in range(300)), *rare]
    vocabulary = Vocabulary(words, [1] * len(words), words)
    texts = [
        "and the storm",
        "It was Anna that sank the boats .",
        "It was not that at all .",
        "It was the storm that sank boats .",
    ]
    order = by_plainness([text.split() for text in texts], vocabulary).tolist()
    assert (order[0], order[-1]) == (3, 0)


def test_the_critic_sorts_only_twice_as_many_as_are_wanted():
    critic = StandIn(lambda text: float(text))
    assert by_sense([[str(number)] for number in range(6)], 2, critic).tolist() == [3, 2, 1, 0, 4, 5]
    assert len(critic.texts_read) == 4


def test_a_discriminator_gets_sentences_of_a_common_value_that_are_no_plainer_than_a_rare_ones():
    labels = np.array([0 if row % 10 == 0 else 1 for row in range(5000)])
    rows = balanced_rows(labels, 200)
    rare, common = (rows[labels[rows] == value] for value in (0, 1))
    assert len(rare) == len(common) == 100 and abs(rare.mean() - common.mean()) < 10
