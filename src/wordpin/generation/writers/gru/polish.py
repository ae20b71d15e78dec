"""Runs the Gibbs paper's sampler on Coupled-RNN's drafts, to steer them towards their labels."""

import numpy as np
import torch

from wordpin.corpus.encoded import Sentences
from wordpin.generation.writers.gru.encoded import Encoded
from wordpin.generation.writers.gru.layout import FREE
from wordpin.generation.writers.rules import GruRules
from wordpin.models.sampling.components import GibbsModels
from wordpin.models.sampling.gibbs import Chains
from wordpin.models.sampling.settings import SamplingSettings


def polish(
    models: GibbsModels,
    drafts: Sentences,
    layouts: Sentences,
    constraints: Encoded,
    sweeps: int,
    rules: GruRules,
    generator: np.random.Generator,
) -> Sentences:
    """Returns the drafts after some Gibbs sweeps. They must have one length. The pins and the last token are frozen."""
    steering = SamplingSettings(candidates=rules.gibbs_candidates, guidance=rules.gibbs_guidance)
    chains, shape = Chains(models, steering, exact=False), (len(drafts), -1)
    frozen = torch.from_numpy(layouts.tokens.reshape(shape) != FREE)
    wanted = {attribute: np.full(len(drafts), value) for attribute, value in constraints.labels.items()}
    chains.start(drafts.tokens.reshape(shape), wanted, constraints.permitted)
    for _ in range(sweeps):
        chains.begin_sweep()
        for place in range(frozen.shape[1] - 1):
            chains.update(place, torch.from_numpy(generator.random((len(drafts), 1), np.float32)), frozen[:, place])
    return Sentences.of(chains.tokens.tolist())
