"""Where the two papers meet: Gibbs chains that start from drafts, with the pinned words frozen."""

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.corpus.encoded import Sentences
from wordpin.sampling.components import GibbsModels
from wordpin.sampling.gibbs import Chains
from wordpin.sampling.settings import SamplingSettings
from wordpin.writers.gru.layout import FREE

STEERING = SamplingSettings(candidates=8, guidance=8)


def polish(
    models: GibbsModels,
    drafts: Sentences,
    layouts: Sentences,
    labels: dict[str, int],
    permitted: NDArray[np.bool_],
    sweeps: int,
    generator: np.random.Generator,
) -> Sentences:
    """The drafts have one length. Their last token stays, like the pinned ones."""
    chains, shape = Chains(models, STEERING, exact=False), (len(drafts), -1)
    frozen = torch.from_numpy(layouts.tokens.reshape(shape) != FREE)
    wanted = {attribute: np.full(len(drafts), value) for attribute, value in labels.items()}
    chains.start(drafts.tokens.reshape(shape), wanted, permitted)
    for _ in range(sweeps):
        chains.begin_sweep()
        for place in range(frozen.shape[1] - 1):
            chains.update(place, torch.from_numpy(generator.random((len(drafts), 1), np.float32)), frozen[:, place])
    return Sentences.of(chains.tokens.tolist())
