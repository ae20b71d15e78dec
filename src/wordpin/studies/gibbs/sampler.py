"""The Gibbs paper's method: run a chain for each request, and keep its likeliest valid sentence.

A sentence is *valid* if every discriminator gives its requested label a probability above the threshold.
"""

import numpy as np
import torch

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import RESERVED, UNK
from wordpin.models.packing import to_device
from wordpin.models.sampling.components import GibbsModels, Labels
from wordpin.models.sampling.gibbs import Chains
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.studies.gibbs.components import SamplerResult, labels_at

# This limits memory: on a GPU, each token of each candidate sentence is scored against the whole vocabulary.
CHAINS_AT_ONCE = 128


def seed_segments(train: Sentences, count: int, length: int, generator: np.random.Generator) -> Ints:
    """Returns the first `length` words of random training sentences, whatever their labels, [count, length].

    They are padded with <unk> if no sentence is long enough.
    """
    rows = generator.choice(np.flatnonzero(train.lengths >= min(length, train.lengths.max())), count)
    return np.array([(words + [UNK] * length)[:length] for words in train.take(rows)])


@torch.inference_mode()
def gibbs(
    components: GibbsModels, train: Sentences, labels: Labels, count: int, settings: SamplingSettings, *, exact: bool
) -> SamplerResult:
    """Returns, for each request, its chain's most probable valid sentence after burn-in.

    A chain that has none restarts from another seed. The statistics of the samples cover only the first attempts.
    """
    chains, generator = Chains(components, settings, exact=exact), np.random.default_rng(settings.seed)
    outcome, waiting = SamplerResult([None] * count), np.arange(count)
    for attempt in range(1 + settings.restarts):
        seeds = seed_segments(train, len(waiting), settings.length, generator)
        # The random numbers are drawn for all chains at once, so that no chain depends on its chunk.
        shape = settings.sweeps, settings.length, len(waiting), settings.candidates + 1
        draws, chunks = generator.random(shape, dtype=np.float32), []
        for first in range(0, len(waiting), CHAINS_AT_ONCE):
            chunk = slice(first, first + CHAINS_AT_ONCE)
            chains.start(seeds[chunk], labels_at(labels, waiting[chunk]))
            chunks.append(_run(chains, draws[:, :, chunk]))
        tokens, scores = map(np.concatenate, zip(*chunks, strict=True))
        valid = (np.exp(scores[..., 1:]) > components.threshold(settings)).all(2)
        if attempt == 0:
            outcome.valid, outcome.log_likelihood_per_word = valid, scores[..., 0] / (settings.length + 1)

        usable = valid & (tokens >= len(RESERVED)).all(2)
        usable[:, : settings.burn_in * settings.length] = False
        best, found = np.where(usable, scores[..., 0], -np.inf).argmax(1), usable.any(1)
        for chain in np.flatnonzero(found):
            outcome.sentences[waiting[chain]] = tokens[chain, best[chain]].tolist()
        waiting = waiting[~found]
        if not len(waiting):
            break
    outcome.model_calls = chains.model_calls
    return outcome


def _run(chains: Chains, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns every chain's sentence and scores after every update, [chains, updates, ...]."""
    tokens, scores = [], []
    for sweep, sweep_draws in enumerate(draws):
        if sweep:
            chains.begin_sweep()
        for place, uniform in enumerate(to_device(sweep_draws, chains.tokens.device)):
            chains.update(place, uniform)
            tokens.append(chains.tokens.clone())
            scores.append(chains.scores)
    return torch.stack(tokens, dim=1).cpu().numpy(), torch.stack(scores, dim=1).cpu().numpy().astype(np.float64)
