"""What the critic adds to a sentence's rank, whether it is written or real."""

import math
import re

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.words import Words
from wordpin.generation.writers.rules import SearchRules

MIN_CLOZE_SCORE = -12.0  # for a sentence that lacks its word, or gives it away by an echo
STEM = 5  # letters


def merit(candidate: Candidate, rules: SearchRules) -> float:
    """Of its sense and its labels. Near 0 for all that are surely right, so other scores decide among those."""
    log_sense = -math.log1p(math.exp(-candidate.assessment.log_odds)) if candidate.assessment else 0
    clearness = sum(math.log(probability + 1e-9) for probability in candidate.labels.values())
    return rules.sense_weight * log_sense + rules.label_credit * clearness


@torch.inference_mode()
def cloze_scores(candidates: list[Candidate], constraints: Constraints) -> NDArray[np.float64]:
    """How well each gives its word away: the log-probability that the masked model guesses it.

    "I didn't find it ____ at all" is usable, and says nothing. With several pins, sense alone is hard enough to find.
    """
    found, critic, words = np.zeros(len(candidates)), constraints.info.critic, constraints[Words]
    if critic and len(words.pins) == 1:
        spans = {at: span for at, each in enumerate(candidates) for _, span in words.spans(each)}
        spans = {at: span for at, span in spans.items() if not _is_echoed(candidates[at].text, *span)}
        found[:] = MIN_CLOZE_SCORE
        found[list(spans)] = critic.masked.recovery([candidates[at].text for at in spans], list(spans.values()))
    return found


def _is_echoed(text: str, start: int, end: int) -> bool:
    """As in "The ____ shop repaired it", which is easy to guess and shows nothing."""
    word = text[start:end]
    if len(word) < STEM - 1 or " " in word:
        return False
    return bool(re.search(rf"(?i)\b{re.escape(word[:STEM])}", f"{text[:start]} {text[end:]}"))
