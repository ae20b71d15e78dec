import itertools
from collections import Counter

import numpy as np
import pytest
import torch

from tests.helpers import gibbs_components, plain_label_log_probs, plain_log_p, plain_log_q
from wordpin.corpus.vocabulary import RESERVED, UNK
from wordpin.models.sampling.gibbs import Chains
from wordpin.models.sampling.settings import SamplingSettings

WORDS = range(len(RESERVED), 6)
ALL = list(itertools.product(WORDS, repeat=3))
WANTED = {"mood": 1, "topic": 2}


def started(components, seeds, *, exact, **settings):
    chains = Chains(components, SamplingSettings(**settings), exact=exact)
    chains.start(np.array(seeds), {attribute: np.full(len(seeds), value) for attribute, value in WANTED.items()})
    return chains


def plain_labels(components, words):
    return [plain_label_log_probs(components.discriminators[a], list(words))[v].item() for a, v in WANTED.items()]


def target(components, guidance=1):
    scores = [plain_log_p(components.lm, s) + guidance * sum(plain_labels(components, s)) for s in ALL]
    return torch.tensor(scores, dtype=torch.float64).softmax(0).numpy()


def after_one_sweep(components, shares, *, exact, **settings):
    """Sums over every sentence, and over every set of two candidates that could be drawn for it."""
    for place in range(3):
        chains = started(components, ALL, exact=exact, **settings)
        for earlier in range(place):
            chains.settle(earlier)
        log_q, moved = chains.proposal(place), np.zeros(len(ALL))
        if exact:
            current = chains.tokens[:, place, None]
            outcomes = [
                (torch.cat([torch.tensor(pair).expand(len(ALL), 2), current], 1), log_q.softmax(1)[:, pair].prod(1))
                for pair in itertools.product(WORDS, repeat=2)
            ]
        else:
            outcomes = [(log_q.topk(2).indices, torch.ones(len(ALL)))]
        for words, chance in outcomes:
            chosen = chains.weigh(place, words, log_q).log_weights.softmax(1) * chance[:, None]
            for row, option in np.ndindex(words.shape):
                result = (*ALL[row][:place], words[row, option].item(), *ALL[row][place + 1 :])
                moved[ALL.index(result)] += shares[row] * chosen[row, option].item()
        shares = moved
    return shares


@pytest.mark.parametrize("guidance", [1, 3])
def test_the_exact_sampler_leaves_the_target_unchanged_and_the_papers_does_not(guidance):
    components = gibbs_components(6)
    wanted = target(components, guidance)
    exact, papers = (after_one_sweep(components, wanted, exact=e, guidance=guidance) for e in (True, False))
    assert np.abs(exact - wanted).sum() / 2 < 1e-12
    assert np.abs(papers - wanted).sum() / 2 > 0.05


def test_exact_chains_reach_the_target_from_one_seed():
    components, count = gibbs_components(6), 4000
    chains, generator = started(components, [[UNK, 3, 3]] * count, exact=True), np.random.default_rng(0)
    for _ in range(12):
        chains.begin_sweep()
        for place in range(3):
            chains.update(place, torch.from_numpy(generator.random((count, 6))))
    found = Counter(map(tuple, chains.tokens.tolist()))
    assert set(found) <= set(ALL)
    assert [found[sentence] / count for sentence in ALL] == pytest.approx(target(components), abs=0.02)


@pytest.mark.parametrize("scoring", ["eq16", "eq20"])
@pytest.mark.parametrize("length", [1, 5])
def test_cached_batched_scores_equal_those_of_one_plain_chain(scoring, length):
    components, generator = gibbs_components(600), np.random.default_rng(0)
    chains = started(components, generator.integers(3, 600, (3, length)), exact=False, scoring=scoring, guidance=2)
    for place in [*range(length)] * 2:
        if place == 0:
            chains.begin_sweep()
        log_q = chains.proposal(place)
        words = torch.cat([log_q.topk(2).indices, torch.full((3, 1), 599), chains.tokens[:, place, None]], dim=1)
        weights = chains.weigh(place, words, log_q).log_weights
        for chain, option in np.ndindex(words.shape):
            sentence = chains.tokens[chain].tolist()
            sentence[place] = word = words[chain, option].item()
            by_generator = plain_log_q(components.candidates, sentence, place)[word].item()
            fluency = by_generator if scoring == "eq16" else plain_log_p(components.lm, sentence)
            assert weights[chain, option].item() == pytest.approx(fluency + 2 * sum(plain_labels(components, sentence)))

        chains.update(place, torch.from_numpy(generator.random((3, 6))))
        for sentence, scores in zip(chains.tokens.tolist(), chains.scores.tolist(), strict=True):
            assert scores == pytest.approx([plain_log_p(components.lm, sentence), *plain_labels(components, sentence)])
