"""Scores one-word changes to many sentences of one length, as a sweep moves through them from left to right.

The words left of the current one are final for this sweep, and those right of it have not changed since the sweep
began. So each GRU's state up to the current word is cached, and only the remaining steps are run again. A scorer's
`begin` starts a sweep, and its `settle` moves past one word. Places count from 0.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from wordpin.corpus.vocabulary import EOS, RESERVED, SOS
from wordpin.models.discriminator import Discriminator
from wordpin.models.gru import GRU
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.reading import TextNetwork


class WordGRU:
    """Steps a GRU by token ids, with every word's input gates precomputed. `calls` counts the tokens read."""

    def __init__(self, model: TextNetwork, gru: GRU) -> None:
        self._gru = gru
        self._gates = gru.input_gates(model.embedding.weight * model.embedding.scale)
        self.calls = 0

    def start(self, rows: int, marker: int | None = None) -> Tensor:
        """Returns the zero state, or the state after reading `marker`, [rows, hidden]."""
        state = self._gates.new_zeros(rows, self._gru.hidden_size)
        return state if marker is None else self.step(torch.full((rows,), marker, device=state.device), state)

    def step(self, words: Tensor, state: Tensor) -> Tensor:
        self.calls += len(words)
        return self._gru.step(F.embedding(words, self._gates), state)

    def run(self, words: Tensor, state: Tensor) -> list[Tensor]:
        """Reads `words`, [rows, steps]. Returns the given state, followed by the state after each step."""
        states = [state]
        for column in words.unbind(1):
            states.append(self.step(column, states[-1]))
        return states


class Proposer:
    """Proposes words for the current place, by the candidate generator."""

    def __init__(self, model: CandidateGenerator) -> None:
        self._output = model.output
        self.grus = self._forward, self._backward = (
            WordGRU(model, model.forward_gru),
            WordGRU(model, model.backward_gru),
        )

    def begin(self, tokens: Tensor) -> None:
        self._before = self._forward.start(len(tokens), SOS)
        self._after = self._backward.run(tokens[:, 1:].flip(1), self._backward.start(len(tokens), EOS))[::-1]

    def log_probs(self, place: int) -> Tensor:
        """Returns each word's log-probability, [chains, vocabulary]. <unk>, <sos> and <eos> get minus infinity."""
        log_probs = self._output.log_probs(torch.cat([self._before, self._after[place]], dim=1))
        log_probs[:, : len(RESERVED)] = -torch.inf
        return log_probs

    def settle(self, words: Tensor) -> None:
        self._before = self._forward.step(words, self._before)


class LanguageScorer:
    """Computes log p(sentence), including its <eos>."""

    def __init__(self, model: LanguageModel) -> None:
        self._output = model.output
        self._gru = WordGRU(model, model.gru)
        self.grus = (self._gru,)

    def begin(self, tokens: Tensor) -> None:
        self._state = self._gru.start(len(tokens), SOS)
        self._settled = self._state.new_zeros(len(tokens))

    def score(self, place: int, chains: Tensor, sentences: Tensor) -> Tensor:
        """Scores `sentences`, [n, length]. Row i may differ from chain `chains[i]` only at `place`."""
        rest = sentences[:, place:]
        states = torch.cat(self._gru.run(rest, self._state[chains]))
        targets = F.pad(rest, (0, 1), value=EOS).T.flatten()
        return self._settled[chains] - self._output.nll(states, targets).view(-1, len(chains)).sum(0)

    def settle(self, words: Tensor) -> None:
        self._settled = self._settled - self._output.nll(self._state, words)
        self._state = self._gru.step(words, self._state)


class LabelScorer:
    """Computes log p(label | sentence) for the label that each chain was asked for."""

    def __init__(self, model: Discriminator) -> None:
        self._model = model
        self.grus = self._forward, self._backward = (
            WordGRU(model, model.forward_gru),
            WordGRU(model, model.backward_gru),
        )
        self.values = torch.empty(0)  # [chains], set by the caller

    def begin(self, tokens: Tensor) -> None:
        self._before = self._forward.start(len(tokens))
        self._before_peak = torch.full_like(self._before, -torch.inf)
        after = torch.stack(self._backward.run(tokens[:, 1:].flip(1), self._backward.start(len(tokens))))
        self._after = after.flip(0)
        after[0] = -torch.inf  # the starting state is not pooled
        self._after_peak = after.cummax(0).values.flip(0)

    def score(self, place: int, chains: Tensor, sentences: Tensor) -> Tensor:
        rightwards = self._forward.run(sentences[:, place:], self._before[chains])
        leftwards = self._backward.run(sentences[:, : place + 1].flip(1), self._after[place, chains])
        peaks = [
            torch.stack([peak, *states[1:]]).amax(0)
            for peak, states in ((self._before_peak[chains], rightwards), (self._after_peak[place, chains], leftwards))
        ]
        log_probs = self._model.calibrated(self._model.perceptron(torch.cat(peaks, dim=1)))
        return log_probs.gather(1, self.values[chains, None])[:, 0]

    def settle(self, words: Tensor) -> None:
        self._before = self._forward.step(words, self._before)
        self._before_peak = torch.maximum(self._before_peak, self._before)
