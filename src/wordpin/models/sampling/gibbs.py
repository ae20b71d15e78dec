"""Gibbs sampling of sentences of a fixed length, steered by discriminators, with all chains in one batch.

The paper chooses among the candidate generator's k best words. That finds good sentences, but it does not
sample p(sentence | labels). The exact form draws k words from the generator q, adds the current word, and
chooses in proportion to p / q, which leaves p unchanged.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.corpus.encoded import Ints
from wordpin.corpus.vocabulary import RESERVED
from wordpin.models.packing import to_device
from wordpin.models.pruning import prunes
from wordpin.models.sampling.choice import choose
from wordpin.models.sampling.components import GibbsModels, Labels
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.sampling.sweep import LabelScorer, LanguageScorer, Proposer


class Options(NamedTuple):
    """The candidate words for one position of every chain, with their sampling weights and scores."""

    words: Tensor  # [chains, options]
    log_weights: Tensor  # [chains, options]
    scores: Tensor  # [chains, options, 1 + attributes]: log p(sentence), then log p(label | sentence) for each


class Chains:
    """A batch of Gibbs chains. Call `start`, then `update` for each place, and `begin_sweep` before each new sweep."""

    def __init__(self, components: GibbsModels, settings: SamplingSettings, *, exact: bool) -> None:
        self._settings, self._exact, self._device = settings, exact, components.lm.device
        self._proposer, self._language = Proposer(components.candidates), LanguageScorer(components.lm)
        self._labels = {name: LabelScorer(model) for name, model in components.discriminators.items()}
        self._scorers: list[LanguageScorer | LabelScorer] = []

    @property
    def model_calls(self) -> int:
        label_grus = [gru for scorer in self._labels.values() for gru in scorer.grus]
        return sum(gru.calls for gru in (*self._proposer.grus, *self._language.grus, *label_grus))

    def start(self, seeds: Ints, labels: Labels, permitted: NDArray[np.bool_] | None = None) -> None:
        """Starts a chain from each row of `seeds`, [chains, length]. `permitted` is a mask over the vocabulary."""
        self._forbidden = None if permitted is None else to_device(~permitted, self._device)
        self.tokens = to_device(seeds, self._device).clone()
        self._chains = torch.arange(len(seeds), device=self._device)
        for attribute, values in labels.items():
            self._labels[attribute].values = to_device(values, self._device)
        self._scorers = [self._language, *(self._labels[attribute] for attribute in labels)]
        self.begin_sweep()
        self.scores = torch.stack([scorer.score(0, self._chains, self.tokens) for scorer in self._scorers], dim=1)

    def begin_sweep(self) -> None:
        self._proposer.begin(self.tokens)
        for scorer in self._scorers:
            scorer.begin(self.tokens)

    def update(self, place: int, draws: Tensor, frozen: Tensor | None = None) -> None:
        """Resamples one word of every chain that is not `frozen`. `draws` is uniform, [chains, candidates + 1]."""
        log_q = self.proposal(place)
        if self._exact:
            words = torch.cat([choose(log_q, draws[:, 1:]), self.tokens[:, place, None]], dim=1)
        else:
            words = log_q.topk(min(self._settings.candidates, log_q.shape[1] - len(RESERVED))).indices
        if frozen is not None:
            words = torch.where(frozen[:, None] | log_q.gather(1, words).isinf(), self.tokens[:, place, None], words)
        options = self.weigh(place, words, log_q)
        chosen = choose(options.log_weights, draws[:, :1])[:, 0]
        self.tokens[:, place], self.scores = words[self._chains, chosen], options.scores[self._chains, chosen]
        if self._settings.scoring == "eq16":
            self.scores[:, 0] = self._language.score(place, self._chains, self.tokens)
        self.settle(place)

    def proposal(self, place: int) -> Tensor:
        """Returns log q, the proposal distribution for the word at `place`, [chains, vocabulary]."""
        log_q = self._proposer.log_probs(place)
        return log_q if self._forbidden is None else log_q.masked_fill_(self._forbidden, -torch.inf)

    def settle(self, place: int) -> None:
        """Moves the cached GRU states past the word at `place`."""
        self._proposer.settle(self.tokens[:, place])
        for scorer in self._scorers:
            scorer.settle(self.tokens[:, place])

    def weigh(self, place: int, words: Tensor, log_q: Tensor) -> Options:
        """Scores the sentences that result from putting each of `words`, [chains, options], at `place`."""
        by_generator = self._settings.scoring == "eq16"
        scores = self.scores[:, None].repeat(1, words.shape[1], 1)
        chains, options = self._to_score(place, words)
        if len(chains):
            changed = self.tokens[chains]
            changed[:, place] = words[chains, options]
            for column in range(int(by_generator), len(self._scorers)):
                scores[chains, options, column] = self._scorers[column].score(place, chains, changed)

        proposed = log_q.gather(1, words)
        log_weights = proposed if by_generator else scores[..., 0]
        log_weights = log_weights + self._settings.guidance * scores[..., 1:].sum(2)
        if self._exact:
            # Always replace a seed's <unk>, which could not have been proposed.
            log_weights = (log_weights - proposed).masked_fill(words < len(RESERVED), -torch.inf)
        return Options(words, log_weights, scores)

    def _to_score(self, place: int, words: Tensor) -> tuple[Tensor, ...]:
        """Returns the (chain, option) indices to score. A CPU skips the current word, whose scores are known."""
        if prunes(words):
            return (words != self.tokens[:, place, None]).nonzero(as_tuple=True)
        every = torch.arange(words.numel(), device=words.device)
        return every // words.shape[1], every % words.shape[1]
