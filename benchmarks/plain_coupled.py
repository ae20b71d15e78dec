"""pos+hidden in plain PyTorch, for the training benchmarks: packed `nn.GRU`s, real tokens only, and fused Adam."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import EOS, SOS
from wordpin.models.embedding import sinusoids
from wordpin.models.training.devices import mixed_precision

UNITS, MAX_TOKENS = 300, 50


class PlainCoupled(nn.Module):
    """With a full softmax, tied to the embeddings; or with `cutoffs`, PyTorch's adaptive one."""

    positions: Tensor

    def __init__(self, counts: Tensor, cutoffs: Sequence[int] = (), bfloat16: bool = False) -> None:
        super().__init__()
        self.embedding, self._trains_halved = nn.Embedding(len(counts), UNITS), bfloat16
        nn.init.normal_(self.embedding.weight, std=0.5 * UNITS**-0.5)
        self.grus = nn.ModuleList([nn.GRU(UNITS, UNITS), nn.GRU(UNITS, UNITS)])
        self.register_buffer("positions", sinusoids(MAX_TOKENS + 2, UNITS))
        self.adaptive, shares = None, (counts + 1) / (counts + 1).sum()
        # Like ours, both begin as unigram models.
        if cutoffs:
            self.adaptive = nn.AdaptiveLogSoftmaxWithLoss(UNITS, len(counts), cutoffs, div_value=2, head_bias=True)
            head, *tails = shares.tensor_split(list(cutoffs))
            self.adaptive.head.bias.data.copy_(torch.cat([head, *(tail.sum()[None] for tail in tails)]).log())
        else:
            self.bias = nn.Parameter(shares.log())

    def forward(self, sentences: Sentences, pivots: Ints) -> Tensor:
        """The mean loss of a predicted token."""
        # [tokens, 2]: each token with its position
        framed = [torch.tensor([[SOS, *words, EOS], range(len(words) + 2)]).T for words in sentences]
        lefts = [sentence[: pivot + 1].flip(0) for sentence, pivot in zip(framed, pivots, strict=True)]
        rights = [sentence[pivot:] for sentence, pivot in zip(framed, pivots, strict=True)]
        states, targets, last, device = [], [], None, self.positions.device
        for gru, halves in zip(self.grus, (lefts, rights), strict=True):
            padded = pad_sequence(halves).to(device)
            lengths = torch.tensor([len(half) - 1 for half in halves])
            inputs = self.embedding(padded[:-1, :, 0]) * UNITS**0.5 + self.positions[padded[:-1, :, 1]]
            with torch.autocast("cpu", enabled=self._is_halved):
                packed, last = gru(pack_padded_sequence(inputs, lengths, enforce_sorted=False), last)
            states.append(packed.data)
            targets.append(pack_padded_sequence(padded[1:, :, 0], lengths, enforce_sorted=False).data)
        with mixed_precision(device, self._is_halved):
            return self._loss(torch.cat(states), torch.cat(targets))

    @property
    def _is_halved(self) -> bool:
        return self._trains_halved and self.training

    def _loss(self, states: Tensor, targets: Tensor) -> Tensor:
        if self.adaptive:
            return self.adaptive(states.to(torch.bfloat16) if self._is_halved else states, targets).loss
        return F.cross_entropy(F.linear(states, self.embedding.weight, self.bias), targets)


class PlainStepper:
    def __init__(self, model: PlainCoupled, embedding_rate_factor: float = 1) -> None:
        self.model, self._factors = model, (embedding_rate_factor, 1)
        others = [value for name, value in model.named_parameters() if name != "embedding.weight"]
        groups = [{"params": values} for values in ([model.embedding.weight], others)]
        self._optimiser = torch.optim.Adam(groups, fused=True)

    def step(self, batch: Sentences, pivots: Ints, rate: float) -> None:
        for group, factor in zip(self._optimiser.param_groups, self._factors, strict=True):
            group["lr"] = rate * factor
        self.model(batch, pivots).backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), 5)
        self._optimiser.step()
        self._optimiser.zero_grad()
