"""The paper's method: a chain for each request, from which the likeliest valid sentence is kept."""

import numpy as np
import torch

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import RESERVED, UNK
from wordpin.models.packing import to_device
from wordpin.models.sampling.components import GibbsModels, Labels
from wordpin.models.sampling.gibbs import Chains
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.studies.gibbs.components import SamplerResult, labels_at

# On a GPU, each chain scores every word of the vocabulary for each of its options' tokens.
CHAINS_AT_ONCE = 128


def seed_segments(train: Sentences, count: int, length: int, generator: np.random.Generator) -> Ints:
    """The first words of training sentences, whatever their labels. <unk> pads them if none is long enough."""
    rows = generator.choice(np.flatnonzero(train.lengths >= min(length, train.lengths.max())), count)
    return np.array([(words + [UNK] * length)[:length] for words in train.take(rows)])


@torch.inference_mode()
def gibbs(
    components: GibbsModels, train: Sentences, labels: Labels, count: int, settings: SamplingSettings, *, exact: bool
) -> SamplerResult:
    """For each request, its chain's most probable valid sentence after burn-in.

    A chain with none starts again from another seed. The samples reported are those of first attempts.
    """
    chains, generator = Chains(components, settings, exact=exact), np.random.default_rng(settings.seed)
    outcome, waiting = SamplerResult([None] * count), np.arange(count)
    for attempt in range(1 + settings.restarts):
        seeds = seed_segments(train, len(waiting), settings.length, generator)
        # Drawn for all chains at once, so that none depends on its chunk.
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
    """Every chain's sentence and scores after every update, [chains, updates, ...]."""
    tokens, scores = [], []
    for sweep, of_sweep in enumerate(draws):
        if sweep:
            chains.begin_sweep()
        for place, uniform in enumerate(to_device(of_sweep, chains.tokens.device)):
            chains.update(place, uniform)
            tokens.append(chains.tokens.clone())
            scores.append(chains.scores)
    return torch.stack(tokens, dim=1).cpu().numpy(), torch.stack(scores, dim=1).cpu().numpy().astype(np.float64)
