"""The samplers as they run on a GPU, where no row is dropped and nothing is read back between steps."""

import warnings

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from tests.helpers import coupled_model, gibbs_components, needs_cuda, random_sentences
from wordpin.models import pruning
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.sampling.sweep import WordGRU
from wordpin.models.training.devices import choose_device
from wordpin.studies.coupled.decoding import decode
from wordpin.studies.gibbs.beam import beam_search
from wordpin.studies.gibbs.rejection import sample_top_words
from wordpin.studies.gibbs.sampler import gibbs

WORDS = 600  # more than the softmax's head
LABELS = {"mood": np.arange(4) % 2}


def components_on(device):
    components = gibbs_components(WORDS, {"mood": 2})
    for model in (components.lm, components.conditional_lm, components.candidates, components.discriminators["mood"]):
        model.to(device)
    return components


def coupled(device, steps):
    model = coupled_model("pos_weighted", WORDS, max_tokens=steps).double().eval().to(device)
    model.output.bias.data[:3] += 5  # so that sentences end at many lengths
    return lambda: list(decode(model, np.arange(3, 23), np.arange(20) % 3 + 1, temperature=1)[0])


def chains(exact, scoring):
    def build(device, steps):
        components, train = components_on(device), random_sentences(20, WORDS)
        settings = SamplingSettings(length=3, sweeps=steps, burn_in=1, threshold=0.01, restarts=0, scoring=scoring)

        def run():
            outcome = gibbs(components, train, LABELS, 4, settings, exact=exact)
            assert any(outcome.sentences)
            return outcome.sentences, outcome.log_likelihood_per_word.round(6).tolist()

        return run

    return build


def beam(device, steps):
    model = components_on(device).conditional_lm
    return lambda: beam_search(model, LABELS, 4, beam_size=5, max_tokens=steps).sentences


def top_words(device, steps):
    lm = components_on(device).lm
    lm.output.bias.data[:3] += 1
    draws = torch.from_numpy(np.random.default_rng(0).random((20, steps))).to(device)

    def run():
        sentences, scores = sample_top_words(lm, WordGRU(lm, lm.gru), draws, 10)
        return list(sentences), scores.round(6).tolist()

    return run


each_sampler = pytest.mark.parametrize(
    "sampler",
    [coupled, chains(False, "eq20"), chains(True, "eq20"), chains(False, "eq16"), beam, top_words],
    ids=["coupled", "gibbs", "gibbs_exact", "gibbs_eq16", "beam", "rejection"],
)


class Reads(TorchFunctionMode):
    """Counts the calls that need a tensor's values on the host."""

    NAMES = frozenset({"item", "tolist", "numpy", "cpu", "nonzero", "__bool__", "__int__", "__float__", "__index__"})
    count = 0

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        parts = arguments[1] if function.__name__ in ("__getitem__", "__setitem__") else ()
        masks = [p for p in (parts if isinstance(parts, tuple) else [parts]) if getattr(p, "dtype", 0) is torch.bool]
        self.count += function.__name__ in self.NAMES or bool(masks)
        return function(*arguments, **(keywords or {}))


def reads_of(run):
    with Reads() as reads:
        run()
    return reads.count


@each_sampler
def test_keeping_every_row_gives_the_same_sentences_and_no_reads_between_steps(sampler, monkeypatch):
    short, long = sampler("cpu", 4), sampler("cpu", 9)
    expected, reads_when_pruning = long(), reads_of(long)
    monkeypatch.setattr(pruning, "PRUNING_DEVICES", frozenset())
    assert expected and long() == expected
    assert reads_of(short) == reads_of(long) < reads_when_pruning


@needs_cuda
@each_sampler
def test_cuda_samples_as_the_cpu_does_and_waits_no_more_often_for_more_steps(sampler):
    device = choose_device("cuda")
    assert sampler(device, 9)() == sampler("cpu", 9)()
    waits = []
    for run in (sampler(device, 4), sampler(device, 9)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                run()
            finally:
                torch.cuda.set_sync_debug_mode("default")
        waits.append(sum("called a synchronizing" in str(warning.message) for warning in caught))
    assert 0 < waits[0] == waits[1]
