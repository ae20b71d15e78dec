"""Scores the word-level writer's drafts.

Likelihood alone prefers short sentences of common words. So part of each word's unigram surprisal is credited back,
trigrams that the corpus lacks are penalised, and scores are normalised for length.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.statistics import CorpusStatistics
from wordpin.generation.writers.rules import GruRules
from wordpin.models.sampling.components import Floats


def quality(
    network: WriterNetwork,
    statistics: CorpusStatistics,
    counts: Floats,
    drafts: Sentences,
    labels: dict[str, Floats],
    rules: GruRules,
) -> Floats:
    """Returns each draft's score; higher is better. Scores can be compared only within one call."""
    leftwards, rightwards = network(replace(drafts, labels={}), drafts.lengths, drafts.lengths[:0])
    rarity = np.add.reduceat(np.log(counts.sum() / counts[drafts.tokens]), drafts.starts)
    repeats = np.array([sum(n - 1 for w, n in Counter(words).items() if w >= rules.function_words) for words in drafts])
    totals = rules.rarity_credit * rarity - (leftwards + rightwards).numpy() / 2
    # A length that is given can make a draft stop in mid-phrase.
    costs = np.where(drafts.positions >= drafts.lengths[drafts.owners] - 1, rules.unseen_ending, rules.unseen_trigram)
    totals -= np.add.reduceat(costs * statistics.unseen_trigrams(drafts), drafts.starts) + rules.repeated_word * repeats
    # A sum's spread grows with the root of its length. Dividing by the length would let only short drafts stand out.
    scores = (totals - drafts.lengths * totals.sum() / drafts.lengths.sum()) / np.sqrt(drafts.lengths)
    return scores + rules.label_weight * sum(np.log(probabilities + 1e-9) for probabilities in labels.values())
