"""Orders a corpus's sentences for training, best first, since a model learns mistakes as readily as a style."""

import math
from collections import Counter
from statistics import fmean

import numpy as np

from wordpin.console import progress_bar
from wordpin.corpus.cleanness import example_penalty
from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.inference.critic.critic import Critic
from wordpin.text.detokenise import detokenise
from wordpin.text.marks import is_word
from wordpin.text.tokens import lowered

SCREENED = 2  # sentences that the critic reads for each that is chosen
READ_TOGETHER = 480
CONTENT_RANK = 200  # rarer words carry a sentence's meaning
CONTENT_CREDIT, ENOUGH_CONTENT = 2.0, 0.45  # the bonus for the share of such words, and the cap on that share
OPENING_COST = 0.12  # the penalty for the log of the number of sentences that open with the same two words


def by_plainness(sentences: list[list[str]], vocabulary: Vocabulary) -> Ints:
    """Returns indices, best first. It prefers whole sentences with content words, no names and a rare opening."""
    openings = Counter(lowered(tokens[:2]) for tokens in sentences)

    def cost(tokens: list[str]) -> float:
        ranks = [vocabulary.ids.get(word, 0) for word in lowered(tokens) if is_word(word)]
        content = fmean([rank >= CONTENT_RANK for rank in ranks] or [0])
        return (
            example_penalty(tokens, vocabulary)
            - CONTENT_CREDIT * min(content, ENOUGH_CONTENT)
            + OPENING_COST * math.log(openings[lowered(tokens[:2])])
        )

    return np.argsort(list(map(cost, sentences)), kind="stable")


def by_sense(sentences: list[list[str]], wanted: int, critic: Critic) -> Ints:
    """Returns indices: the first `SCREENED * wanted` sentences sorted by the critic, and then the rest in order."""
    texts, assessments = list(map(detokenise, sentences[: SCREENED * wanted])), []
    with progress_bar() as bar:
        for first in bar.track(range(0, len(texts), READ_TOGETHER), description="choosing sentences"):
            assessments += critic.read(texts[first : first + READ_TOGETHER])
    best = np.argsort([-assessment.log_odds for assessment in assessments], kind="stable")
    return np.concatenate([best, np.arange(len(best), len(sentences))])
