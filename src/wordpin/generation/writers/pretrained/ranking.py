"""Scores the pretrained writer's drafts. Likelihood alone would prefer bland sentences of common words."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints.decoding_plan import Pin
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.text.tokens import Phrase


def score_of(
    tokens: Phrase,
    log_probs: Sequence[float],
    neg_log_weight: float,
    pins: Sequence[Pin],
    vocabulary: Vocabulary,
    rules: PretrainedRules,
) -> float:
    """Scores a whole or partial draft; higher is better. `tokens` are lower-case words, `log_probs` are per subword."""

    def rank(token: str) -> int:
        return vocabulary.ids.get(token, len(token) * rules.ranks_a_letter)

    own = _unpinned(tokens, pins)
    counts = Counter(token for token in tokens if rank(token) > rules.repeatable_words)
    pinned_stems = {token[: rules.stem_letters] for token in counts - Counter(own)}
    echoes = sum(token in counts and token[: rules.stem_letters] in pinned_stems for token in own)
    return (
        fmean(log_probs)
        - rules.strain_weight * neg_log_weight
        - rules.token_cost * len(log_probs)
        + rules.rarity_credit * fmean([math.log(rank(token)) for token in own] or [0])
        - rules.repeated_word * (counts.total() - len(counts))
        - rules.echoed_pin * echoes
    )


def _unpinned(tokens: Phrase, pins: Sequence[Pin]) -> list[str]:
    left = Counter(tokens)
    for pin in pins:
        left -= next((option for option in map(Counter, pin.options) if option <= left), Counter())
    return list(left.elements())
