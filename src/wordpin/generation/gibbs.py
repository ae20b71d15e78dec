"""Improves finished drafts by blocked Gibbs sampling, since a left-to-right writer cannot see what lies ahead.

The masked language model proposes words for a few neighbouring positions, from the context on both sides. The critic
and the discriminators choose among the proposals. One word replaces one word, so the pins keep their positions.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.ranking import merit
from wordpin.generation.writers.base import PAUSE, Steps
from wordpin.generation.writers.rules import SearchRules
from wordpin.inference.critic.masked import MaskedModel
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Phrase


class Proposal(NamedTuple):
    chain: int
    tokens: Phrase  # with their case
    hidden: tuple[int, ...]  # the masked positions that are still to be filled, in that order


class GibbsSampler:
    def __init__(self, masked: MaskedModel, constraints: Constraints, rules: SearchRules, seed: int) -> None:
        self._masked, self._constraints, self._rules = masked, constraints, rules
        self._random, self._permits, plan = np.random.default_rng(seed), constraints.mask or bool, constraints.plan
        self._unplaced = {token for pin in plan.pins if not pin.position for own in pin.options for token in own}
        is_fixed = sum(bool(pin.position) for pin in plan.pins) > 1
        self._steps = rules.at_effort(rules.gibbs_steps_for_positions if is_fixed else rules.gibbs_steps, plan.effort)

    def refined(self, drafts: list[Candidate]) -> Steps[list[Candidate]]:
        """Runs a chain from each of the best drafts until it is good or the steps run out. Returns all, in order."""
        chains, count = list(drafts), self._rules.gibbs_chains
        for _ in range(self._steps):
            best = sorted(range(len(chains)), key=lambda at: self._rank(chains[at]), reverse=True)[:count]
            if not (poor := [at for at in best if not self._is_good(chains[at])]):
                break
            yield PAUSE
            # Finished chains give their proposal slots to the best unfinished chain.
            turns = [poor[0]] * (count - len(poor)) + poor
            for at, proposed in self._step(chains, [self._masked_block(at, chains[at].cased) for at in turns]):
                if self._rank(proposed) > self._rank(chains[at], self._rules.gibbs_gain):
                    chains[at] = proposed
        return chains

    def _is_good(self, chain: Candidate) -> bool:
        return (chain.sense or 0) >= self._rules.good_sense and not self._constraints.fault(chain)

    def _rank(self, chain: Candidate, margin: float = 0) -> tuple[bool, float]:
        """Returns a sort key, by which any draft that meets the constraints beats any that does not."""
        return not self._constraints.fault(chain), merit(chain, self._rules) + margin

    def _masked_block(self, chain: int, tokens: Phrase) -> Proposal:
        """Chooses a random block of neighbouring words to resample. Pins and punctuation are never chosen."""
        plan = self._constraints.plan
        free = [
            at
            for at, token in enumerate(tokens)
            if token[0].isalpha()
            and token.lower() not in self._unplaced
            and plan.unit.size(tokens[: at + 1]) not in plan.pinned_cells
        ]
        centre = self._random.choice(free or [0])
        nearest = sorted(free, key=lambda at: abs(at - centre) + self._random.random())
        block = nearest[: self._random.integers(1, self._rules.gibbs_block + 1)]
        return Proposal(chain, tokens, tuple(self._random.permutation(block).tolist()))

    def _step(self, chains: list[Candidate], blocks: list[Proposal]) -> Iterator[tuple[int, Candidate]]:
        """Fills the blocks and scores the results. A block's first position gets several words, the others one."""
        unfilled, count = [each for each in blocks if each.hidden], self._rules.gibbs_proposals
        chain_of: dict[str, int] = {}
        while unfilled:
            filled = list(self._filled(unfilled, count))
            chain_of |= {self._text_of(each): each.chain for each in filled if not each.hidden}
            unfilled, count = [each for each in filled if each.hidden], 1
        for each in blocks:
            chain_of.pop(self._text_of(each), None)
        # A proposal that breaks a constraint can replace only a chain that breaks one too, so others go unread.
        fault, proposed = self._constraints.fault, self._constraints.candidates(list(chain_of))
        hopeful = [each for each in proposed if not fault(each) or fault(chains[chain_of[each.text]])]
        return ((chain_of[each.text], each) for each in self._constraints.criticised(hopeful))

    def _text_of(self, proposal: Proposal) -> str:
        return self._constraints.printed(detokenise(proposal.tokens))

    @torch.inference_mode()
    def _filled(self, unfilled: list[Proposal], count: int) -> Iterator[Proposal]:
        """Samples `count` words for each proposal's next position, without replacement (Gumbel top-k)."""
        rules = self._rules
        offers = self._masked.offers(
            [each.tokens for each in unfilled], [each.hidden for each in unfilled], rules.gibbs_offers
        )
        for (chain, tokens, (place, *left)), offered in zip(unfilled, offers, strict=True):
            permitted = [(word, log_prob) for word, log_prob in offered if self._permits(word.lower())]
            noise = rules.gibbs_temperature * self._random.gumbel(size=len(permitted))
            for at in np.argsort([-log_prob for _, log_prob in permitted] - noise)[:count]:
                yield Proposal(chain, (*tokens[:place], permitted[at][0], *tokens[place + 1 :]), tuple(left))
