"""Finds sentences for one request, in rounds: the writer drafts, the constraints check, and the best few are kept.

A round never depends on how many sentences are wanted or on other requests, so asking for more only continues the
same sequence.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordpin.constraints.base import Candidate, Constraints
from wordpin.text.tokens import Phrase, phrases
from wordpin.writers.base import Draft, Steps, Writer

Reranker = Callable[[list[str]], NDArray[np.float64]]  # each text's mean log-probability of a token


class Entrant(NamedTuple):
    candidate: Candidate
    score: float
    pairs: set[Phrase]
    first_pin: tuple[int, str] | None


class Search:
    def __init__(self, writer: Writer, constraints: Constraints, seed: int, reranker: Reranker | None) -> None:
        self.constraints, self._rules, self._reranker = constraints, writer.rules, reranker
        self._most_kept = writer.max_kept_per_round
        self._drafting, self._taken = writer.draft(constraints, seed), list[Entrant]()
        self.found: list[tuple[int, Candidate]] = []  # each with its index in the request's sequence

    def steps(self, wanted: int, known: Collection[list[str]] = ()) -> Steps[None]:
        """Until so many are found whose tokens are not `known`, or rounds stop finding any."""
        rounds = 0
        while True:
            drafts = yield from self._drafting.round()
            rounds += 1
            self._keep(self._entrants(drafts), wanted, known)
            if len(self.found) == wanted or rounds >= self._rules.spare_rounds + len(self._taken):
                return
            yield None

    @property
    def outcome(self) -> str:
        """What became of the drafts, which explains a shortfall."""
        tally = self._drafting.tally
        causes = "; ".join(f"{count:,} {fault}" for fault, count in tally.faults.most_common())
        return f"Of {tally.drafted:,} drafts, {causes}."

    def _entrants(self, drafts: list[Draft]) -> list[Entrant]:
        rules = self._rules
        candidates = self.constraints.candidates([self.constraints.printed(draft.text) for draft in drafts])
        entrants = []
        for draft, candidate in zip(drafts, candidates, strict=True):
            clearness = sum(math.log(probability + 1e-9) for probability in candidate.labels.values())
            pairs = set(phrases(["", *draft.tokens], 2))
            entrants.append(Entrant(candidate, draft.score + rules.label_credit * clearness, pairs, draft.first_pin))
        if not self._reranker or not entrants:
            return entrants
        best = sorted(entrants, key=lambda each: -each.score)[: rules.reranked * self._most_kept]
        scores = rules.reranker_weight * self._reranker([each.candidate.text for each in best])
        return [each._replace(score=each.score + more) for each, more in zip(best, scores, strict=True)]

    def _keep(self, waiting: list[Entrant], wanted: int, known: Collection[list[str]]) -> None:
        enough = len(self._taken) + self._most_kept
        while waiting and len(self._taken) < enough and len(self.found) < wanted:
            entrant = waiting.pop(self._best(waiting))
            if fault := self.constraints.fault(entrant.candidate):
                self._drafting.tally.faults[fault] += 1
                continue
            if entrant.candidate.tokens not in known:
                self.found.append((len(self._taken), entrant.candidate))
            self._taken.append(entrant)

    def _best(self, waiting: list[Entrant]) -> int:
        """For variety, drafts that echo recent sentences are marked down."""
        rules, recent = self._rules, self._taken[-self._rules.memory :]
        pairs = {pair for each in recent for pair in each.pairs}
        pins = Counter(each.first_pin for each in recent[-self._most_kept :])
        scores = [
            each.score - rules.shared_pair * len(pairs & each.pairs) - rules.same_place * pins[each.first_pin]
            for each in waiting
        ]
        return scores.index(max(scores))
