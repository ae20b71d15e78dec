"""Finds sentences for one request, in rounds: the writer drafts, the critic ranks, and the best valid ones are kept.

A round never depends on how many sentences are wanted or on other requests, so asking for more only continues the same
sequence.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.novelty import REMOVED
from wordpin.generation.gibbs import GibbsSampler
from wordpin.generation.ranking import cloze_scores, merit
from wordpin.generation.substitution import Substitution
from wordpin.generation.writers.base import Draft, Steps, Writer
from wordpin.text.tokens import Phrase, phrases

Reranker = Callable[[list[str]], NDArray[np.float64]]  # returns each text's mean log-probability per token


class ScoredCandidate(NamedTuple):
    candidate: Candidate
    score: float  # it excludes `merit`, which Gibbs sampling may change
    draft: Draft  # the draft that it comes from

    @property
    def bigrams(self) -> set[Phrase]:
        return set(phrases(["", *self.candidate.tokens], 2))


class Search:
    def __init__(
        self,
        writer: Writer,
        constraints: Constraints,
        seed: int,
        reranker: Reranker | None,
        substitution: Substitution | None = None,
    ) -> None:
        """`constraints` decide what is kept. With a `substitution`, drafts are written and ranked under its own."""
        self.constraints, self._rules, self._reranker = constraints, writer.rules.for_plan(constraints.plan), reranker
        self._substitution, self._drafted = substitution, substitution.constraints if substitution else constraints
        self._most_kept, critic = writer.max_kept_per_round, constraints.info.critic
        self._drafting, self._taken = writer.draft(self._drafted, seed), list[ScoredCandidate]()
        self._gibbs = GibbsSampler(critic.masked, self._drafted, self._rules, seed) if critic else None
        self._withheld = 0
        self.found: list[tuple[int, ScoredCandidate]] = []  # each with its index in the request's sequence

    def steps(self, wanted: int, known: Collection[list[str]] = ()) -> Steps[None]:
        """Fills `found` with `wanted` sentences whose tokens are not in `known`, or gives up after too many rounds."""
        rounds = 0
        while True:
            pool = self._as_candidates((yield from self._drafting.round()))
            if self._gibbs:
                pool = yield from self._with_critic(pool, self._gibbs)
            if self._substitution:
                pool = self._without_faults(pool)
                restored = self._substitution.restored([each.candidate for each in pool], self.constraints)
                pool = [each._replace(candidate=own) for each, own in zip(pool, restored, strict=True)]
            rounds += 1
            self._keep(pool, wanted, known)
            if len(self.found) == wanted or rounds >= self._rules.spare_rounds + len(self._taken) - self._withheld:
                return
            yield None

    @property
    def outcome(self) -> str:
        """A summary of why drafts were rejected, which explains a shortfall."""
        tally = self._drafting.tally
        causes = "; ".join(f"{count:,} {fault}" for fault, count in tally.faults.most_common())
        return f"Of {tally.drafted:,} drafts, {causes}."

    def _as_candidates(self, drafts: list[Draft]) -> list[ScoredCandidate]:
        """Prepares the drafts for checking. If there is a reranker, keeps only the best and adds its score."""
        candidates = self._drafted.candidates([self._drafted.printed(draft.text) for draft in drafts])
        pool = [ScoredCandidate(each, draft.score, draft) for draft, each in zip(drafts, candidates, strict=True)]
        if not self._reranker or not pool:
            return pool
        best = self._best_of(pool, self._rules.reranked * self._most_kept)
        return _with_bonuses(best, self._rules.reranker_weight * self._reranker([each.candidate.text for each in best]))

    def _with_critic(self, pool: list[ScoredCandidate], gibbs: GibbsSampler) -> Steps[list[ScoredCandidate]]:
        """Scores the best drafts for sense, refines them by Gibbs sampling, and adds their cloze scores.

        Reading a draft costs about as much as writing it, so each stage takes only the best of the stage before.
        """
        rules, effort = self._rules, self._drafted.plan.effort
        if effort == "quick":  # Gibbs sampling is skipped, so a faulty draft cannot be repaired
            pool = self._without_faults(pool)
        best = self._best_of(pool, rules.at_effort(rules.criticised, effort))
        read = self._drafted.criticised([each.candidate for each in best])
        if effort == "quick":
            return [each._replace(candidate=candidate) for each, candidate in zip(best, read, strict=True)]
        refined = yield from gibbs.refined(read)
        # The writer's score does not describe a draft that was changed, so such a draft gets at least this.
        usual = max((each.score for each in best), default=0) - rules.gibbs_cost
        best = [
            each._replace(candidate=after)
            if after is before
            else ScoredCandidate(after, max(each.score, usual), each.draft.changed_by_gibbs())
            for each, before, after in zip(best, read, refined, strict=True)
        ]
        best = self._best_of(best, rules.at_effort(rules.told, effort))
        cloze = cloze_scores([each.candidate for each in best], self._drafted)
        return _with_bonuses(best, rules.telling_weight * cloze)

    def _without_faults(self, pool: list[ScoredCandidate]) -> list[ScoredCandidate]:
        faults = [self._drafted.fault(each.candidate) for each in pool]
        self._drafting.tally.faults.update(filter(None, faults))
        return [each for each, fault in zip(pool, faults, strict=True) if not fault]

    def _best_of(self, pool: list[ScoredCandidate], count: int) -> list[ScoredCandidate]:
        """Returns the best `count`, or as many as a round may keep. Faulty ones rank last, but may be repaired."""
        faults = [self._drafted.fault(each.candidate) for each in pool]
        order = sorted(range(len(pool)), key=lambda at: (bool(faults[at]), -self._rank(pool[at])))
        count = max(count, self._most_kept)
        self._drafting.tally.faults.update(filter(None, (faults[at] for at in order[count:])))
        return [pool[at] for at in order[:count]]

    def _rank(self, scored: ScoredCandidate) -> float:
        return scored.score + merit(scored.candidate, self._rules)

    def _keep(self, waiting: list[ScoredCandidate], wanted: int, known: Collection[list[str]]) -> None:
        """Accepts the best candidates that pass every check. Every written sentence passes through here."""
        enough = len(self._taken) + self._most_kept
        while waiting and len(self._taken) < enough and len(self.found) < wanted:
            scored = waiting.pop(self._next(waiting))
            if fault := self.constraints.fault(scored.candidate):
                self._drafting.tally.faults[fault] += 1
                continue
            if self.constraints.is_removed_since(scored.candidate):
                # It keeps its index, so that the receipts of later sentences still replay.
                self._drafting.tally.faults[REMOVED] += 1
                self._withheld += 1
            elif scored.candidate.tokens not in known:
                self.found.append((len(self._taken), scored))
            self._taken.append(scored)
            self.constraints.remember(scored.candidate)

    def _next(self, waiting: list[ScoredCandidate]) -> int:
        """Returns the index of the best candidate, after a penalty for resembling recent sentences."""
        rules, recent = self._rules, self._taken[-self._rules.memory :]
        bigrams = {bigram for each in recent for bigram in each.bigrams}
        pins = Counter(each.draft.first_pin for each in recent[-self._most_kept :])
        scores = [
            self._rank(each)
            - rules.shared_pair * len(bigrams & each.bigrams)
            - rules.same_place * pins[each.draft.first_pin]
            for each in waiting
        ]
        return scores.index(max(scores))


def _with_bonuses(pool: list[ScoredCandidate], bonuses: Iterable[float]) -> list[ScoredCandidate]:
    return [each._replace(score=each.score + bonus) for each, bonus in zip(pool, bonuses, strict=True)]
