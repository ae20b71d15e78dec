"""The softmax output layer that all word-level language models share.

The adaptive softmax scores frequent words and one entry for each cluster of rarer words, and opens a cluster only for
the tokens that fall in it. Unlike `nn.AdaptiveLogSoftmaxWithLoss` its clusters keep their full width, so they can be
tied to the embeddings. With no clusters it is the full softmax. On a GPU the loss takes one product for all clusters.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordpin.models.embedding import Embedding
from wordpin.models.products import linear
from wordpin.models.pruning import prunes
from wordpin.models.settings import ModelSettings

NEGLIGIBLE_NATS = 30  # a word this far below the likeliest is lost in float32's rounding


def cluster_sizes(vocabulary_size: int, settings: ModelSettings) -> list[int]:
    """Returns the number of words in the head, and then in each cluster. Sizes double up to `widest_band`."""
    sizes, size = [], settings.head_words if settings.output == "adaptive" else vocabulary_size
    while vocabulary_size > 0:
        sizes.append(min(size, vocabulary_size))
        vocabulary_size -= size
        size = min(2 * size, settings.widest_band)
    return sizes


class Output(nn.Module):
    cluster_of_word: Tensor

    def __init__(self, embedding: Embedding, state_size: int, settings: ModelSettings) -> None:
        super().__init__()
        vocabulary_size = len(embedding.weight)
        self._embedding = (embedding,)  # in a tuple, so that its weight is not saved a second time
        self.sizes = cluster_sizes(vocabulary_size, settings)
        self.first_words = np.cumsum(self.sizes) - self.sizes
        clusters = np.arange(len(self.sizes)).repeat(self.sizes)
        self.register_buffer("cluster_of_word", torch.from_numpy(clusters), persistent=False)
        width = embedding.size if settings.tie_embeddings else state_size
        self.project = nn.Identity() if width == state_size else nn.Linear(state_size, width, bias=False)
        self.weight = None if settings.tie_embeddings else Embedding(vocabulary_size, width).weight
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))
        # These score the clusters. Without clusters they are frozen, because DistributedDataParallel synchronises with
        # the GPU for every parameter that gets no gradient.
        # Saved weights use these names, in which "band" means cluster.
        self.band_weight = nn.Parameter(torch.zeros(len(self.sizes) - 1, width), requires_grad=len(self.sizes) > 1)
        self.band_bias = nn.Parameter(torch.zeros(len(self.sizes) - 1), requires_grad=len(self.sizes) > 1)

    def start_from_counts(self, counts: Tensor) -> None:
        """Initialises the biases to the unigram distribution, which saves the first few hundred steps."""
        probabilities = (counts + 1) / (counts + 1).sum()
        self.bias.data.copy_(probabilities.log())
        self.band_bias.data.copy_(torch.stack([cluster.sum() for cluster in probabilities.split(self.sizes)]).log()[1:])

    def nll(self, states: Tensor, targets: Tensor) -> Tensor:
        """Returns each target's negative log-likelihood: [tokens, state], [tokens] -> [tokens]."""
        states, clusters = self.project(states), self.cluster_of_word[targets]
        weights, biases = self.clusters()
        head_targets = torch.where(clusters == 0, targets, self.sizes[0] + clusters - 1)
        nll = _nll(self.head(states, weights[0], biases[0]), head_targets)
        if len(self.sizes) == 1:
            return nll
        if not prunes(targets):
            logits = F.linear(states, self.word_weight, self.bias)
            logits = logits.masked_fill(self.cluster_of_word != clusters[:, None], -torch.inf)
            return nll + _nll(logits, targets) * (clusters > 0)

        head_count, *counts = clusters.bincount(minlength=len(self.sizes)).tolist()
        rare = clusters.argsort(stable=True)[head_count:]
        cluster_targets = (targets - torch.from_numpy(self.first_words)[clusters])[rare].split(counts)
        cluster_states = states.index_select(0, rare).split(counts)
        within = [
            _nll(linear(inputs, weight, bias), wanted)
            for inputs, weight, bias, wanted in zip(
                cluster_states, weights[1:], biases[1:], cluster_targets, strict=True
            )
        ]
        return nll.index_add(0, rare, torch.cat(within))

    def log_probs(self, states: Tensor) -> Tensor:
        """Returns the log-probability of every word: [rows, state] -> [rows, vocabulary]."""
        states = self.project(states)
        weights, biases = self.clusters()
        head = self.head(states, weights[0], biases[0]).log_softmax(1)
        parts = [head[:, : self.sizes[0]]]
        for entry, (weight, bias) in enumerate(zip(weights[1:], biases[1:], strict=True), start=self.sizes[0]):
            parts.append(F.linear(states, weight, bias).log_softmax(1) + head[:, entry, None])
        return torch.cat(parts, dim=1)

    def soft_embedding(self, states: Tensor, temperature: Tensor) -> Tensor:
        """Returns the expected embedding of the next word, [rows, embedding] (Coupled-RNN's Eq. 5 and 6).

        A cluster of rare words is represented by the mean of their embeddings.
        """
        weights, biases = self.clusters()
        logits = self.head(self.project(states), weights[0], biases[0]) / temperature
        # A low temperature gives subnormal probabilities, which Intel's processors multiply many times more slowly.
        probabilities = logits.masked_fill(logits < logits.amax(1, keepdim=True) - NEGLIGIBLE_NATS, -torch.inf).softmax(
            1
        )
        embedding = self._embedding[0]
        head, *clusters = embedding.weight.split(self.sizes)
        entries = torch.cat([head, *(cluster.mean(0, keepdim=True) for cluster in clusters)])
        return linear(probabilities, entries.T) * embedding.scale

    @property
    def word_weight(self) -> Tensor:
        return self._embedding[0].weight if self.weight is None else self.weight

    def clusters(self) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        """Returns the weights and the biases, each split into the head and the clusters."""
        return self.word_weight.split(self.sizes), self.bias.split(self.sizes)

    def head(self, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """Returns the logits of the frequent words, followed by one logit for each cluster."""
        if len(self.sizes) == 1:
            return linear(states, weight, bias)
        return linear(states, torch.cat([weight, self.band_weight]), torch.cat([bias, self.band_bias]))


def _nll(logits: Tensor, targets: Tensor) -> Tensor:
    """Computes cross-entropy in at least float32. Under autocast, `F.cross_entropy` would stay in bfloat16."""
    return F.nll_loss(
        logits.log_softmax(1, torch.promote_types(logits.dtype, torch.float32)), targets, reduction="none"
    )
