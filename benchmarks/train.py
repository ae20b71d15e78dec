"""Training speed of pos+hidden at the paper's size, against a plain PyTorch version, in one run.

The baseline is what a careful person writes first: packed `nn.GRU`s, a full softmax on real tokens only,
fused Adam, and the paper's batch of 32. Both tie their embeddings and see the same Zipf-distributed tokens.
"""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import EOS, RESERVED, SOS
from wordpin.models.coupled import CoupledRNN
from wordpin.models.embedding import sinusoids
from wordpin.models.settings import ModelSettings
from wordpin.training.coupled import CoupledObjective
from wordpin.training.devices import choose_device
from wordpin.training.pivots import training_pivots
from wordpin.training.settings import TrainingSettings
from wordpin.training.stepper import Stepper

WORDS, UNITS, MAX_TOKENS, MEAN_TOKENS, PAPER_BATCH = 27_080, 300, 50, 14.5, 32
ROUNDS = 3

Step = Callable[[Ints], object]


def zipf_sentences(count: int) -> Sentences:
    generator = np.random.default_rng(0)
    lengths = generator.gamma(3, MEAN_TOKENS / 3, count).round().clip(3, MAX_TOKENS).astype(np.int64)
    shares = 1 / np.arange(1, WORDS - len(RESERVED) + 1)
    tokens = len(RESERVED) + generator.choice(len(shares), lengths.sum(), p=shares / shares.sum())
    return Sentences(tokens, lengths, np.arange(count, dtype=np.uint64))


class Baseline(nn.Module):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, UNITS)
        nn.init.normal_(self.embedding.weight, std=UNITS**-0.5)
        self.bias = nn.Parameter(torch.zeros(WORDS))
        self.grus = nn.ModuleList([nn.GRU(UNITS, UNITS), nn.GRU(UNITS, UNITS)])
        self.positions = sinusoids(MAX_TOKENS + 2, UNITS).to(device)

    def forward(self, sentences: Sentences, pivots: Ints) -> Tensor:
        # [tokens, 2]: each token with its position
        framed = [torch.tensor([[SOS, *words, EOS], range(len(words) + 2)]).T for words in sentences]
        lefts = [sentence[: pivot + 1].flip(0) for sentence, pivot in zip(framed, pivots, strict=True)]
        rights = [sentence[pivot:] for sentence, pivot in zip(framed, pivots, strict=True)]
        states, targets, last = [], [], None
        for gru, halves in zip(self.grus, (lefts, rights), strict=True):
            padded = pad_sequence(halves).to(self.bias.device)
            lengths = torch.tensor([len(half) - 1 for half in halves])
            inputs = self.embedding(padded[:-1, :, 0]) + self.positions[padded[:-1, :, 1]]
            packed, last = gru(pack_padded_sequence(inputs, lengths, enforce_sorted=False), last)
            states.append(packed.data)
            targets.append(pack_padded_sequence(padded[1:, :, 0], lengths, enforce_sorted=False).data)
        return F.cross_entropy(F.linear(torch.cat(states), self.embedding.weight, self.bias), torch.cat(targets))


def baseline_step(data: Sentences, device: torch.device) -> Step:
    model, pivots = Baseline(device).to(device), training_pivots(data, 0, 0)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)

    def step(rows: Ints) -> None:
        model(data.take(rows), pivots[rows]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        optimiser.zero_grad()

    return step


def our_step(data: Sentences, variant: str, device: torch.device) -> Step:
    model = CoupledRNN(ModelSettings(hidden_size=UNITS), variant=variant, vocabulary_size=WORDS, max_tokens=MAX_TOKENS)
    objective = CoupledObjective(model.to(device), data, data, seed=0)
    stepper = Stepper(objective, TrainingSettings(learning_rate=0.001, schedule="constant"))
    return lambda rows: stepper.step(rows, 0, 0.5)


def tokens_per_second(step: Step, data: Sentences, batch: int, seconds: float, device: torch.device) -> float:
    def now() -> float:
        if device.type != "cpu":
            torch.accelerator.synchronize()
        return time.perf_counter()

    warm_up, *batches = data.batches(batch)
    step(warm_up)
    started, tokens = now(), 0
    for rows in batches:
        step(rows)
        tokens += int(data.lengths[rows].sum()) + len(rows)
        if time.perf_counter() - started > seconds:
            break
    return tokens / (now() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--seconds", type=float, default=3, help=f"of each of {ROUNDS} rounds of each case")
    arguments = parser.parse_args()
    device, data = choose_device(arguments.device), zipf_sentences(100_000)
    batch = TrainingSettings().batch_size
    cases = {
        "baseline": (baseline_step(data, device), PAPER_BATCH),
        "ours": (our_step(data, "pos_hidden", device), batch),
        "baseline_at_our_batch": (baseline_step(data, device), batch),
        "ours_at_paper_batch": (our_step(data, "pos_hidden", device), PAPER_BATCH),
        "ours_pos_weighted": (our_step(data, "pos_weighted", device), batch),
    }
    # Cases take turns, so that a busy moment of the machine does not fall on one alone.
    rounds = [
        {name: tokens_per_second(step, data, size, arguments.seconds, device) for name, (step, size) in cases.items()}
        for _ in range(ROUNDS)
    ]
    rates = {name: round(float(np.median([rates[name] for rates in rounds]))) for name in cases}
    for name, rate in rates.items():
        print(f"{name:24} batch {cases[name][1]:4} {rate:9,} tokens/s {rate / rates['baseline']:6.1f}x")
    print(json.dumps({**rates, "ratio": round(rates["ours"] / rates["baseline"], 2), "device": device.type}))


if __name__ == "__main__":
    main()
