"""Training speed of pos+hidden at the paper's size, against a plain PyTorch version, in one run.

The baseline is what a careful person writes first: packed `nn.GRU`s, a full softmax on real tokens only,
fused Adam, and the paper's batch of 32. Both tie their embeddings, see the same Zipf-distributed tokens, and
on CUDA run the output layer in bfloat16.
"""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np
import torch
from plain_coupled import MAX_TOKENS, UNITS, PlainCoupled, PlainStepper
from torch.utils.flop_counter import FlopCounterMode

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import RESERVED
from wordpin.errors import plain_errors
from wordpin.models.settings import ModelSettings
from wordpin.models.training.devices import choose_device, keep_on, mixed_precision
from wordpin.models.training.pivots import training_pivots
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.stepper import Stepper
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective

WORDS, MEAN_TOKENS, PAPER_BATCH = 27_080, 14.5, 32
OUR_MODEL, OUR_BATCH = ModelSettings(hidden_size=UNITS, head_words=250, widest_band=500), 256  # paper.yaml's for Yelp
ROUNDS = 5

Step = Callable[[Ints], object]


def zipf_sentences(count: int, words: int = WORDS) -> Sentences:
    generator = np.random.default_rng(0)
    lengths = generator.gamma(3, MEAN_TOKENS / 3, count).round().clip(3, MAX_TOKENS).astype(np.int64)
    shares = 1 / np.arange(1, words - len(RESERVED) + 1)
    tokens = len(RESERVED) + generator.choice(len(shares), lengths.sum(), p=shares / shares.sum())
    return Sentences(tokens, lengths, np.arange(count, dtype=np.uint64))


def baseline_step(data: Sentences, device: torch.device) -> Step:
    stepper, pivots = PlainStepper(PlainCoupled(torch.ones(WORDS)).to(device)), training_pivots(data, 0, 0)
    return lambda rows: stepper.step(data.take(rows), pivots[rows], 0.001)


def our_step(data: Sentences, variant: str, device: torch.device) -> Step:
    model = CoupledRNN(OUR_MODEL, variant=variant, vocabulary_size=WORDS, max_tokens=MAX_TOKENS)
    objective = CoupledObjective(model.to(device), keep_on(device, data), data, seed=0)
    stepper = Stepper(objective, TrainingSettings(learning_rate=0.001, schedule="constant"))
    return lambda rows: stepper.step(rows, 0, 0.5)


def now(device: torch.device) -> float:
    if device.type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter()


def predictions(data: Sentences, rows: Ints) -> int:
    return int(data.lengths[rows].sum()) + len(rows)


def tokens_per_second(step: Step, data: Sentences, batch: int, seconds: float, device: torch.device) -> float:
    warm_up, *batches = data.batches(batch)
    step(warm_up)
    started, tokens = now(device), 0
    for rows in batches:
        step(rows)
        tokens += predictions(data, rows)
        if time.perf_counter() - started > seconds:
            break
    return tokens / (now(device) - started)


def operations_per_token(data: Sentences) -> float:
    """In the matrix products of our step on a CPU. A GPU runs more, but those do not count as useful."""

    def in_place(_: torch.Size, left: torch.Size, right: torch.Size, **keywords: object) -> int:
        return 2 * left.numel() * right[1]

    step, rows = our_step(data, "pos_hidden", torch.device("cpu")), np.arange(OUR_BATCH)
    with FlopCounterMode(display=False, custom_mapping={torch.ops.aten.addmm_: in_place}) as counter:
        step(rows)
    return counter.get_total_flops() / predictions(data, rows)


def product_rate(device: torch.device) -> float:
    """Operations a second of large matrix products, in the precision that training uses."""
    size, repeats = (8192 if device.type == "cuda" else 1536), 10
    matrix = torch.randn(size, size, device=device)
    with mixed_precision(device):
        matrix = matrix @ matrix  # warms up, and takes that precision
    started = now(device)
    for _ in range(repeats):
        matrix @ matrix
    return repeats * 2 * size**3 / (now(device) - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--seconds", type=float, default=2, help=f"of each of {ROUNDS} rounds of each case")
    arguments = parser.parse_args()
    device, data = choose_device(arguments.device), zipf_sentences(100_000)
    cases = {
        "baseline": (baseline_step(data, device), PAPER_BATCH),
        "ours": (our_step(data, "pos_hidden", device), OUR_BATCH),
        "ours_pos_weighted": (our_step(data, "pos_weighted", device), OUR_BATCH),
        "baseline_at_our_batch": (baseline_step(data, device), OUR_BATCH),
        "ours_at_paper_batch": (our_step(data, "pos_hidden", device), PAPER_BATCH),
    }
    # Cases take turns, so that a busy moment of the machine does not fall on one alone.
    rounds = [
        {name: tokens_per_second(step, data, size, arguments.seconds, device) for name, (step, size) in cases.items()}
        | {"products": product_rate(device)}
        for _ in range(ROUNDS)
    ]
    rates = {name: round(float(np.median([rates[name] for rates in rounds]))) for name in rounds[0]}
    peak, achieved = rates.pop("products"), rates["ours"] * operations_per_token(data)
    for name, rate in rates.items():
        print(f"{name:24} batch {cases[name][1]:4} {rate:9,} tokens/s {rate / rates['baseline']:6.1f}x")
    print(f"Ours runs at {achieved / 1e9:,.0f} GFLOP/s, {achieved / peak:.0%} of large products' {peak / 1e9:,.0f}.")
    summary = {"ratio": round(rates["ours"] / rates["baseline"], 2), "share_of_product_rate": round(achieved / peak, 3)}
    print(json.dumps({**rates, **summary, "device": device.type}))


if __name__ == "__main__":
    with plain_errors():
        main()
