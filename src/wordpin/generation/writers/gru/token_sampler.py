"""Draws a word from an adaptive softmax in two steps: from the head and then, if that names a cluster, within it.

Most draws never open a cluster, which saves nine tenths of the arithmetic. It also suits sentences: a temperature
over the whole vocabulary starves the many rare words, and the text turns bland. Here a cluster keeps its share as
one entry of the head, and only its choice among its own words is sharpened.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from wordpin.models.output import Output
from wordpin.models.sampling.choice import choose
from wordpin.models.sampling.settings import WritingSettings


class TokenSampler:
    def __init__(self, output: Output, permitted: NDArray[np.bool_], counts: Tensor, settings: WritingSettings) -> None:
        self._output, self._settings = output, settings
        self._weights, self._biases = output.clusters()
        log_mask = torch.from_numpy(permitted).to(counts.dtype).log()
        head, *self._cluster_masks = log_mask.split(output.sizes)
        # Each cluster's probability is scaled by the share of its corpus counts that is permitted.
        open_shares = [
            (c * s.exp()).sum() / c.sum()
            for c, s in zip(*(t.split(output.sizes) for t in (counts, log_mask)), strict=True)
        ]
        self._head_mask = torch.cat([head, torch.stack(open_shares)[1:].log()])

    def pick(self, states: Tensor, draws: Tensor) -> Tensor:
        """Samples a word id for each row of `states`, given two uniform random numbers for each in `draws`."""
        states, output, settings = self._output.project(states), self._output, self._settings
        logits = output.head(states, self._weights[0], self._biases[0]) + self._head_mask
        words = self._choose(logits, settings.temperature, draws[:, :1])
        clusters = (words - output.sizes[0] + 1).clamp(min=0)
        for cluster in set(clusters.tolist()) - {0}:
            rows = (clusters == cluster).nonzero()[:, 0]
            logits = F.linear(
                states[rows], self._weights[cluster], self._biases[cluster] + self._cluster_masks[cluster - 1]
            )
            words[rows] = self._choose(logits, settings.rare_temperature, draws[rows, 1:]) + output.first_words[cluster]
        return words

    def _choose(self, logits: Tensor, temperature: float, draws: Tensor) -> Tensor:
        logits -= logits.amax(1, keepdim=True)
        floor = np.log(self._settings.min_p) if self._settings.min_p else -np.inf
        return choose(F.threshold(logits, floor, -np.inf).div_(temperature), draws)[:, 0]
