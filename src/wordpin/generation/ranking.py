"""The parts of a sentence's score that do not depend on its writer. Real sentences are ranked by them too."""

import math
import re

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.words import Words
from wordpin.generation.writers.rules import SearchRules

MIN_CLOZE_SCORE = -12.0  # for a sentence that lacks its word, or gives it away by an echo
STEM = 5  # the number of letters that two words must share to have the same stem


def merit(candidate: Candidate, rules: SearchRules) -> float:
    """Returns the weighted log-probabilities that the sentence is usable and that it has its labels.

    This is near 0 for every sentence that is clearly right, so the other scores decide among those.
    """
    log_sense = -math.log1p(math.exp(-candidate.assessment.log_odds)) if candidate.assessment else 0
    clearness = sum(math.log(probability + 1e-9) for probability in candidate.labels.values())
    return rules.sense_weight * log_sense + rules.label_credit * clearness


@torch.inference_mode()
def cloze_scores(candidates: list[Candidate], constraints: Constraints) -> NDArray[np.float64]:
    """Returns, for each sentence, the log-probability that the masked model guesses its pinned word.

    A good example shows what its word means, which "I didn't find it ____ at all" does not. The scores are all 0
    without a critic, or unless there is exactly one pin: with several, it is hard enough to find a sentence that makes
    sense.
    """
    found, critic, words = np.zeros(len(candidates)), constraints.info.critic, constraints[Words]
    if critic and len(words.pins) == 1:
        spans = {at: span for at, each in enumerate(candidates) for _, span in words.spans(each)}
        spans = {at: span for at, span in spans.items() if not _is_echoed(candidates[at].text, *span)}
        found[:] = MIN_CLOZE_SCORE
        found[list(spans)] = critic.masked.cloze_scores([candidates[at].text for at in spans], list(spans.values()))
    return found


def _is_echoed(text: str, start: int, end: int) -> bool:
    """Returns whether the word's stem appears again, as in "The ____ shop repaired it", which gives it away."""
    word = text[start:end]
    if len(word) < STEM - 1 or " " in word:
        return False
    return bool(re.search(rf"(?i)\b{re.escape(word[:STEM])}", f"{text[:start]} {text[end:]}"))
