"""Runs the Gibbs paper's samplers side by side, on the same requests."""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from wordpin.console import say
from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.models.sampling.components import Labels
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.studies.gibbs.beam import beam_search
from wordpin.studies.gibbs.components import Components, SamplerResult, labels_at
from wordpin.studies.gibbs.rejection import rejection
from wordpin.studies.gibbs.sampler import gibbs
from wordpin.studies.settings import GibbsEvaluation

HISTOGRAM_EDGES = np.linspace(-8, 0, 41)
EXAMPLE_COMBINATIONS = 8
RANDOM_SAMPLES = 25  # real sentences drawn for each request, to measure the valid ratio of RANDOM


def label_requests(attributes: dict[str, list[str]], count: int) -> Labels:
    """Returns `count` requests that cycle through all combinations of labels, or sample them if there are more."""
    sizes = [len(values) for values in attributes.values()]
    if math.prod(sizes) <= count:
        rows = np.array(list(itertools.islice(itertools.cycle(itertools.product(*map(range, sizes))), count)))
    else:
        rows = np.random.default_rng(0).integers(sizes, size=(count, len(sizes)))
    return dict(zip(attributes, rows.T, strict=True))


def rows_with_labels(sentences: Sentences, labels: dict[str, int]) -> Ints:
    """Returns the rows of the sentences that have at least one of the labels, and none that contradicts them."""
    agree, some = np.ones(len(sentences), dtype=bool), np.full(len(sentences), not labels)
    for attribute, value in labels.items():
        agree &= np.isin(sentences.labels[attribute], [value, NO_LABEL])
        some |= sentences.labels[attribute] == value
    return np.flatnonzero(agree & some)


@dataclass(frozen=True)
class Study:
    components: Components
    train: Sentences
    attributes: dict[str, list[str]]
    sampling: SamplingSettings
    evaluation: GibbsEvaluation
    max_tokens: int

    def run_methods(self) -> tuple[dict[str, Any], dict[str, float]]:
        """Runs every method. Returns their sentences and statistics, and separately the seconds that each took."""
        count, settings = self.evaluation.generated_sentences, self.sampling
        labels = label_requests(self.attributes, count)
        beam = partial(beam_search, self.components.conditional_lm, labels, count, settings.beam_size)
        methods: dict[str, Callable[[], SamplerResult]] = {
            "gibbs": lambda: gibbs(self.components, self.train, labels, count, settings, exact=False),
            "gibbs_exact": lambda: gibbs(self.components, self.train, labels, count, settings, exact=True),
            "beam": lambda: beam(self.max_tokens),
            "beam_same_length": lambda: beam(settings.length, settings.length),
            "rejection": lambda: rejection(self.components, labels, count, settings, self.max_tokens),
            "random": lambda: self._random(labels, count),
        }
        results, seconds = {}, {}
        for name, method in methods.items():
            started = time.perf_counter()
            outcome = method()
            seconds[name] = time.perf_counter() - started
            missing = outcome.sentences.count(None)
            say(f"{name}: {count - missing} of {count} sentences in {seconds[name]:.1f} s")
            results[name] = {"sentences": _labelled(outcome, labels), **self._statistics(name, outcome, labels)}
        return results, seconds

    def examples_by_length(self) -> list[dict[str, Any]]:
        count = min(math.prod(map(len, self.attributes.values())), EXAMPLE_COMBINATIONS)
        labels = label_requests(self.attributes, count)
        examples = []
        for length in self.evaluation.example_lengths:
            settings = replace(self.sampling, length=length)
            examples += _labelled(gibbs(self.components, self.train, labels, count, settings, exact=False), labels)
        return examples

    def _random(self, labels: Labels, count: int) -> SamplerResult:
        """Runs the paper's RANDOM baseline, which draws real training sentences.

        Those for BLEU have the requested labels. Those for the valid ratio are drawn without regard to labels.
        """
        generator, outcome = np.random.default_rng(self.sampling.seed), SamplerResult([None] * count)
        for request in range(count):
            rows = rows_with_labels(self.train, {attribute: values[request] for attribute, values in labels.items()})
            if len(rows):
                [outcome.sentences[request]] = self.train.take(generator.choice(rows, 1))
        unfiltered = self.train.take(generator.integers(len(self.train), size=count * RANDOM_SAMPLES))
        confidence = self.components.confidence(unfiltered, labels_at(labels, np.arange(count).repeat(RANDOM_SAMPLES)))
        outcome.valid = confidence.reshape(count, RANDOM_SAMPLES) > self.components.threshold(self.sampling)
        return outcome

    def _statistics(self, method: str, outcome: SamplerResult, labels: Labels) -> dict[str, Any]:
        valid, likelihoods, plots = outcome.valid, outcome.log_likelihood_per_word, {}
        if method.startswith("gibbs"):
            plots["valid_by_sweep"] = valid.reshape(len(valid), self.sampling.sweeps, -1).mean((0, 2)).tolist()
            burn_in = self.sampling.burn_in * self.sampling.length
            valid, likelihoods = valid[:, burn_in:], likelihoods[:, burn_in:]
        elif method.startswith("beam"):  # beam search has no samples, so its final sentences are judged
            rows = np.flatnonzero([bool(sentence) for sentence in outcome.sentences])
            found = Sentences.of([sentence for sentence in outcome.sentences if sentence])
            confidence = self.components.confidence(found, labels_at(labels, rows))
            valid = confidence[:, None] > self.components.threshold(self.sampling)

        # A chain's samples are correlated, so the bootstrap resamples whole requests.
        metrics = figures("valid_ratio", bootstrap_ratio(valid.mean(1)))
        metrics |= {
            "samples": valid.size,
            "model_calls": outcome.model_calls,
            "shortfall": outcome.sentences.count(None),
        }
        if likelihoods.size:
            metrics |= figures("log_likelihood_per_word", bootstrap_ratio(likelihoods.mean(1)))
            counts = np.histogram(likelihoods.clip(HISTOGRAM_EDGES[0], 0), HISTOGRAM_EDGES)[0]
            centres = (HISTOGRAM_EDGES[:-1] + HISTOGRAM_EDGES[1:]) / 2
            plots["log_likelihoods"] = np.stack([centres, counts / counts.sum()], axis=1).tolist()
        return {"metrics": metrics, **plots}


def _labelled(outcome: SamplerResult, labels: Labels) -> list[dict[str, Any]]:
    return [
        {"tokens": sentence, "labels": {attribute: int(values[request]) for attribute, values in labels.items()}}
        for request, sentence in enumerate(outcome.sentences)
        if sentence
    ]
