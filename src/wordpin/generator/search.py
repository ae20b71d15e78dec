"""Finds sentences for one request, in rounds: the writer drafts, the constraints check, and the best few are kept.

A round never depends on how many sentences are wanted or on other requests, so asking for more only continues the
same sequence.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.text.tokens import Phrase, phrases
from wordpin.turns import checkpoint
from wordpin.writers.base import Draft, Drafting
from wordpin.writers.rules import SearchRules

Reranker = Callable[[list[str]], NDArray[np.float64]]  # each text's mean log-probability of a token
Check = Callable[[Draft], str | None]  # how a draft breaks a constraint


class _Traits(NamedTuple):
    pairs: set[Phrase]
    first_pin: tuple[int, str] | None


def search(drafting: Drafting, fault_of: Check, rules: SearchRules, reranker: Reranker | None) -> Iterator[Draft]:
    """Best first within each round. It ends when rounds stop finding any."""
    taken: list[_Traits] = []
    rounds = 0
    while rounds < rules.spare_rounds + len(taken):
        rounds += 1
        checkpoint()
        with torch.inference_mode():
            drafts = drafting.round()
        if reranker and drafts:
            drafts = sorted(drafts, key=lambda draft: -draft.score)[: rules.reranked * drafting.kept]
            scores = rules.reranker_weight * reranker([draft.text for draft in drafts])
            drafts = [draft._replace(score=draft.score + more) for draft, more in zip(drafts, scores, strict=True)]
        waiting = [(draft, _Traits(set(phrases(["", *draft.tokens], 2)), draft.first_pin)) for draft in drafts]
        enough = len(taken) + drafting.kept
        while waiting and len(taken) < enough:
            draft, traits = waiting.pop(_best(waiting, taken[-rules.memory :], drafting.kept, rules))
            if fault := fault_of(draft):
                drafting.tally.faults[fault] += 1
            else:
                taken.append(traits)
                yield draft


def _best(waiting: list[tuple[Draft, _Traits]], recent: list[_Traits], kept: int, rules: SearchRules) -> int:
    """For variety, drafts that echo recent sentences are marked down."""
    pairs = {pair for traits in recent for pair in traits.pairs}
    pins = Counter(traits.first_pin for traits in recent[-kept:])
    scores = [
        draft.score - rules.shared_pair * len(pairs & traits.pairs) - rules.same_place * pins[traits.first_pin]
        for draft, traits in waiting
    ]
    return scores.index(max(scores))
