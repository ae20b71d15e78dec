"""80 Gibbs sentences at the paper's settings, against the textbook sampler on the same weights, in one run.

The textbook sampler runs one chain at a time. For each word it reads the sentence with the candidate generator,
and scores the k candidate sentences in one batch with torch's own GRU. Its chains are independent and equally
long, so a few of them give its rate.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import EOS, RESERVED, SOS, Vocabulary
from wordpin.errors import plain_errors
from wordpin.models.discriminator import Discriminator
from wordpin.models.gru import GRU
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.sampling.components import GibbsModels
from wordpin.models.sampling.settings import USUAL_THRESHOLD, SamplingSettings
from wordpin.models.settings import ModelSettings
from wordpin.models.training.devices import choose_device
from wordpin.models.training.setup import new_model
from wordpin.studies.gibbs.components import Components
from wordpin.studies.gibbs.sampler import gibbs

WORDS, UNITS, SENTENCES = 3700, 200, 80
SETTINGS = SamplingSettings(restarts=0)


def untrained_components(device: torch.device) -> GibbsModels:
    words = [str(word) for word in range(WORDS)]
    vocabulary = Vocabulary(words, [100_000 // rank for rank in range(1, WORDS + 1)], words)
    settings = ModelSettings(hidden_size=UNITS)
    lm = new_model(LanguageModel, settings, vocabulary, seed=0).to(device).eval()
    candidates = new_model(CandidateGenerator, settings, vocabulary, seed=1).to(device).eval()
    discriminator = new_model(Discriminator, settings, vocabulary, seed=2, values=2).to(device).eval()
    return GibbsModels(lm, candidates, {"sentiment": discriminator})


def states(gru: GRU, inputs: Tensor) -> Tensor:
    return gru.cell(inputs)[0]


@torch.inference_mode()
def textbook_chain(components: GibbsModels, sentence: Tensor) -> Tensor:
    """Asks for the first value of every attribute. Sentences are columns here."""
    lm, generator = components.lm, components.candidates
    framed = F.pad(F.pad(sentence, (1, 0), value=SOS), (0, 1), value=EOS)
    best, best_score = sentence, -torch.inf
    for sweep in range(SETTINGS.sweeps):
        for place in range(1, SETTINGS.length + 1):
            vectors = generator.embedding(framed[:, None])
            before = states(generator.forward_gru, vectors[:place])[-1]
            after = states(generator.backward_gru, vectors[place + 1 :].flip(0))[-1]
            log_q = generator.output.log_probs(torch.cat([before, after], dim=1))[0, len(RESERVED) :]
            options = framed[:, None].repeat(1, SETTINGS.candidates)
            options[place] = log_q.topk(SETTINGS.candidates).indices + len(RESERVED)

            log_probs = lm.output.log_probs(states(lm.gru, lm.embedding(options[:-1])).flatten(0, 1))
            scores = log_probs.gather(1, options[1:].reshape(-1, 1)).view(-1, SETTINGS.candidates).sum(0)
            labels = []
            for model in components.discriminators.values():
                vectors = model.embedding(options[1:-1])
                both = torch.cat([states(model.forward_gru, vectors), states(model.backward_gru, vectors.flip(0))], 2)
                labels.append(model.calibrated(model.perceptron(both.amax(0)))[:, 0])
            chosen = int(torch.multinomial((scores + sum(labels)).softmax(0), 1))
            framed = options[:, chosen]
            valid = all(label[chosen].exp() > USUAL_THRESHOLD for label in labels)
            if sweep >= SETTINGS.burn_in and valid and scores[chosen] > best_score:
                best, best_score = framed[1:-1], float(scores[chosen])
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["auto", "cpu", "cuda", "mps"])
    parser.add_argument("--models", type=Path, help="data/<corpus>/gibbs/models; by default untrained, at paper size")
    parser.add_argument("--baseline-chains", type=int, default=4)
    arguments = parser.parse_args()
    device = choose_device(arguments.device)
    components = Components.load(arguments.models, device) if arguments.models else untrained_components(device)
    seeds = np.random.default_rng(0).integers(len(RESERVED), 500, (SENTENCES, SETTINGS.length))
    labels = {attribute: np.zeros(SENTENCES, dtype=np.int64) for attribute in components.discriminators}

    def textbook(rows: np.ndarray) -> float:
        started = time.perf_counter()
        for seed in rows:
            textbook_chain(components, torch.from_numpy(seed).to(device)).cpu()
        return time.perf_counter() - started

    def batched(settings: SamplingSettings) -> float:
        started = time.perf_counter()
        gibbs(components, Sentences.of(seeds.tolist()), labels, SENTENCES, settings, exact=False)
        return time.perf_counter() - started

    # Untimed, since a GPU loads its kernels at their first use.
    textbook(seeds[:1])
    batched(replace(SETTINGS, sweeps=2, burn_in=0))

    # Half of the baseline runs before ours and half after, so that a drift in the machine's speed cancels.
    first, second = np.array_split(seeds[: arguments.baseline_chains], 2)
    baseline_seconds = textbook(first)
    ours = SENTENCES / batched(SETTINGS)
    baseline = arguments.baseline_chains / (baseline_seconds + textbook(second))
    rates = {"ours": round(ours, 3), "baseline": round(baseline, 3), "ratio": round(ours / baseline, 2)}
    print(json.dumps({**rates, "unit": "sentences/s", "device": device.type}))


if __name__ == "__main__":
    with plain_errors():
        main()
