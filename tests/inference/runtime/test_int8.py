"""Layers that compute in 8 bits: close to the exact product, and the same bits in any batch and on any threads."""

from functools import partial

import pytest
import torch

from wordpin.generation.receipts import this_platform
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.int8 import SWITCH, Int8Linear, has_int8
from wordpin.inference.runtime.loading import load_runtime
from wordpin.inference.runtime.tree import ROOT, Tree

CPU = torch.device("cpu")
pytestmark = pytest.mark.skipif(not has_int8(CPU), reason="the processor has no VNNI")


@pytest.fixture
def problem():
    """A weight, a bias and inputs that have, as a transformer's do, large channels and a huge first row."""
    random = partial(torch.randn, generator=torch.Generator().manual_seed(0))
    weight, inputs = random(330, 600), random(400, 600)
    inputs[:, 5] += 80
    inputs[:, 9] *= 20
    inputs[0, 40] = 10_000
    weight[:, 9] /= 5
    return weight, random(330), inputs


def error_of(found, expected):
    return ((found - expected).norm() / (expected - expected.mean(0)).norm()).item()


def test_large_channels_cost_little_accuracy_and_the_weight_is_not_changed(problem):
    weight, bias, inputs = problem
    expected, layer = inputs @ weight.T + bias, Int8Linear(lambda: weight, bias)
    first = layer(inputs[:60])
    assert error_of(first[1:], expected[1:60]) < 0.012 and error_of(layer(inputs[60:]), expected[60:]) < 0.03
    assert expected.equal(inputs @ weight.T + bias) and layer(torch.zeros(1, 600)).isfinite().all()


def test_no_bit_depends_on_the_other_rows_or_on_the_threads(problem, request):
    weight, bias, inputs = problem
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    results = []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        layer = Int8Linear(lambda: weight, bias)
        results.append(torch.cat([layer(inputs[:60]), whole := layer(inputs)]))
        assert [count for count in range(1, 400, 3) if not layer(inputs[-count:]).equal(whole[-count:])] == []
    assert results[0].equal(results[1])


def test_the_largest_levels_do_not_overflow():
    layer, ones = Int8Linear(lambda: torch.ones(64, 2048), None), torch.ones(1, 2048)
    layer(torch.cat([ones, ones, -ones]))
    torch.testing.assert_close(layer(ones), torch.full((1, 64), 2048.0))


@torch.inference_mode()
def test_a_wide_model_uses_them_unless_they_are_switched_off_and_receipts_say_which(write_model, tmp_path, monkeypatch):
    sizes = {"hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 1, "num_attention_heads": 4}
    write_model(tmp_path, "llama", sizes)

    def logits():
        runtime, tree = load_runtime(find_model(str(tmp_path)), Adapters(), CPU), Tree()
        tree.add(ROOT, [0, 1])
        runtime.open(tree, [range(100, 160)])
        branch = tree.branch()
        return next(runtime.logits([(branch, range(2, branch.add(1, range(20, 40))))])), this_platform("none")

    quantised, platform = logits()
    monkeypatch.setenv(SWITCH, "off")
    exact, other = logits()
    assert 0 < error_of(quantised, exact) < 0.15 and (platform["arithmetic"], other["arithmetic"]) == ("int8", "float")
