"""Laws of a step: other queries change no bit of an answer, and the host waits once."""

import platform
import random
from functools import partial

import pytest
import torch
from torch.overrides import TorchFunctionMode

from tests.helpers import needs_cuda
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime import linear
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.attention import FIRST_SLOTS
from wordpin.inference.runtime.base import Query, TokenGroup, _top
from wordpin.inference.runtime.loading import load_runtime
from wordpin.inference.runtime.tree import ROOT, Tree

# Wide enough for threads to share the work, and of sizes that vectors do not divide.
SIZES = {"hidden_size": 120, "intermediate_size": 1000, "num_hidden_layers": 2, "num_attention_heads": 6}


@pytest.fixture(scope="module")
def files(write_model, tmp_path_factory):
    write_model(folder := tmp_path_factory.mktemp("wide"), "llama", SIZES | {"num_key_value_heads": 2})
    return find_model(str(folder))


def answers(runtime, seeds):
    """For each seed, the answers to a few steps of drafts that it alone decides."""
    groups, listed = [TokenGroup(runtime.mask(range(0, 380, 2)), 5)], runtime.tensor(range(380))
    draws, trees = [random.Random(seed) for seed in seeds], [Tree() for _ in seeds]
    nodes, found = [[tree.add(ROOT, [0, seed])] for tree, seed in zip(trees, seeds, strict=True)], []
    for _ in range(4):
        found.append(runtime.run([Query(tree, own, groups, listed) for tree, own in zip(trees, nodes, strict=True)]))
        nodes = [
            [tree.add(draw.choice(own), [draw.randrange(380)]) for _ in range(draw.randint(1, 40))]
            for tree, own, draw in zip(trees, nodes, draws, strict=True)
        ]
    return dict(zip(seeds, zip(*found, strict=True), strict=True))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("path", ["packed", "plain", pytest.param("cuda", marks=needs_cuda)])
@torch.inference_mode()
def test_other_queries_change_no_bit_of_an_answer(files, path, threads, monkeypatch, request):
    if path == "plain":
        monkeypatch.setattr(linear, "can_pack", lambda: False)
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(threads)
    runtime = load_runtime(files, Adapters(), torch.device("cuda" if path == "cuda" else "cpu"))
    together = answers(runtime, range(1, 12))
    for seeds in ([1], [7], [9, 2, 5]):
        assert answers(runtime, seeds) == {seed: together[seed] for seed in seeds}
    assert together[1] != together[2]


@pytest.mark.parametrize("path", ["packed", "plain"])
def test_a_linear_layer_gives_a_row_the_same_bits_among_any_count_of_rows(path, monkeypatch):
    if path == "plain":
        monkeypatch.setattr(linear, "can_pack", lambda: False)
    random = partial(torch.randn, generator=torch.Generator().manual_seed(0))
    layer, rows = linear.linear(random(70, 600), random(70), torch.device("cpu")), random(260, 600)
    whole = layer(rows)
    assert [count for count in range(1, len(rows)) if not layer(rows[:count]).equal(whole[:count])] == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="weights are packed only on x86")
def test_torch_still_has_the_packed_layers():
    """Without them every sentence takes longer, and nothing else would say so."""
    assert linear.can_pack()


@torch.inference_mode()
def test_the_host_reads_from_the_device_once_a_step(files):
    reads = []

    class Counted(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if function.__name__ in (
                "cpu",
                "item",
                "tolist",
                "__bool__",
                "__int__",
                "__float__",
                "__index__",
                "nonzero",
            ):
                reads.append(function.__name__)
            return function(*args, **kwargs or {})

    runtime = load_runtime(files, Adapters(), torch.device("cpu"))
    with Counted():
        answers(runtime, range(1, 9))
    assert reads == ["cpu"] * 4


def test_the_quick_way_to_the_likeliest_is_exact():
    values = torch.rand(7, 6400, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    values[0, :30] += 1  # all in one block
    assert all(map(torch.equal, _top(values, 20), values.topk(20)))


@torch.inference_mode()
def test_slots_are_used_again_and_a_branch_keeps_its_parents(files):
    runtime, opening = load_runtime(files, Adapters(), torch.device("cpu")), Tree()
    opening.add(ROOT, [0, 5, 6])
    runtime.open(opening, [[7, 8]])
    kept = opening.branch()
    del opening
    first = answers(runtime, range(1, 30))
    size = runtime._cache.layers[0].shape[1]
    assert answers(runtime, range(1, 30)) == first and runtime._cache.layers[0].shape[1] == size > FIRST_SLOTS
    fresh = Tree()
    assert runtime.log_probs(kept, [kept.add(2, [9])]).equal(runtime.log_probs(fresh, [fresh.add(ROOT, [0, 5, 6, 9])]))


@torch.inference_mode()
def test_a_long_path_in_the_batch_changes_no_bit_of_a_short_one(files):
    runtime = load_runtime(files, Adapters(), torch.device("cpu"))

    def logits(*lengths):
        trees = [Tree() for _ in lengths]
        return list(runtime.logits([(t, [t.add(ROOT, range(n))]) for t, n in zip(trees, lengths, strict=True)]))

    for length in (1, 7, 16, 21):
        assert logits(150, length)[1].equal(logits(length)[0])
