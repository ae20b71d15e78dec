"""Each family of base model, tiny and random, against transformers' plain `forward`."""

import pytest
import torch

from tests.helpers import needs_cuda
from wordpin import Generator
from wordpin.errors import UserError
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.prompts import TUNED
from wordpin.generation.writers.pretrained.settings import AdapterModel
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.llama import LlamaRuntime
from wordpin.inference.runtime.loading import load_runtime
from wordpin.inference.runtime.tree import ROOT, Tree

CPU = torch.device("cpu")
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = SIZES | {"num_key_value_heads": 2, "head_dim": 8}
LLAMA_3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LINEAR = {f"linear_{name}": 8 for name in ("key_head_dim", "value_head_dim")}
LINEAR |= {"linear_num_key_heads": 2, "linear_num_value_heads": 4}
# Windows and chunks are shorter than the drafts below.
FAMILIES = {
    "llama": ("llama", GROUPED | {"tie_word_embeddings": True}),
    "llama_3": ("llama", SIZES | {"rope_parameters": LLAMA_3 | {"original_max_position_embeddings": 64}}),
    "qwen2": ("qwen2", SIZES | {"num_key_value_heads": 2}),
    "qwen3": ("qwen3", GROUPED | {"head_dim": 16}),
    "mistral": ("mistral", GROUPED),
    "mistral_window": ("mistral", GROUPED | {"sliding_window": 4}),
    "gpt2": ("gpt2", {"n_embd": 32, "n_layer": 2, "n_head": 2}),
    "gpt_neo": ("gpt_neo", SIZES | {"attention_types": [[["global", "local"], 1]], "window_size": 4}),
    "mpt": ("mpt", {"d_model": 32, "n_layers": 2, "n_heads": 4}),
    "mixtral": ("mixtral", GROUPED | {"num_local_experts": 4}),
    "qwen3_moe": ("qwen3_moe", GROUPED | {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}),
    "qwen3_5": (
        "qwen3_5_text",
        GROUPED | LINEAR | {"layer_types": ["linear_attention", "full_attention"], "head_dim": 32},
    ),
    "llama4": (
        "llama4_text",
        GROUPED
        | {"num_local_experts": 2, "intermediate_size_mlp": 64, "attention_chunk_size": 4, "no_rope_layers": [1, 0]},
    ),
    "gemma4": (
        "gemma4_text",
        GROUPED | {"sliding_window": 4, "vocab_size_per_layer_input": 380, "hidden_size_per_layer_input": 8},
    ),
}
IN_ONE_BATCH = {"llama", "llama_3", "qwen2", "qwen3", "mistral"}


def stepped(runtime):
    """Drafts from prompts of two lengths, which are copied, dropped and reordered. Yields each step's nodes."""
    tree = Tree()
    trunk = tree.add(ROOT, [0, 11, 12, 13, 14])
    nodes = [tree.add(trunk, [20], [(1, 2, 3)]), tree.add(trunk, [21, 22]), tree.add(trunk, [23])]
    for step, parents in enumerate([(0, 0, 1, 2), (3, 2, 0, 1, 2), (1, 4, 3), (2, 0), (0, 1, 1), ()]):
        [logits] = runtime.logits([(tree, nodes)])
        yield tree, nodes, logits.log_softmax(1).cpu()
        nodes = [tree.add(nodes[row], [30 + 7 * step + at], [(at, step, 1)]) for at, row in enumerate(parents)]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_drafting_gives_what_plain_forward_gives(write_model, family, tmp_path, device):
    model = write_model(tmp_path, *FAMILIES[family])
    with torch.inference_mode():
        runtime = load_runtime(find_model(str(tmp_path)), Adapters(), torch.device(device))
        assert isinstance(runtime, LlamaRuntime) == (family in IN_ONE_BATCH)
        for tree, nodes, found in stepped(runtime):
            rows = [torch.tensor([[tree.tokens[each] for each in tree.ancestor_paths[node]]]) for node in nodes]
            wanted = torch.stack([model(row).logits[0, -1].log_softmax(0) for row in rows])
            torch.testing.assert_close(found, wanted, atol=0.02, rtol=0)
    assert len(tree) == 26


@pytest.mark.parametrize("family", FAMILIES)
def test_what_was_tuned_is_what_is_served(write_model, family, tmp_path):
    write_model(tmp_path / "base", *FAMILIES[family])
    network = AdapterNetwork(find_model(str(tmp_path / "base")), AdapterModel(rank=2), TUNED)
    for weight in network.state_dict().values():
        weight.normal_(std=0.1)
    network.save(tmp_path)
    with torch.inference_mode():
        tuned, untuned = (load_runtime(network.base, each, CPU) for each in (Adapters.load(tmp_path), Adapters()))
        *_, (tree, nodes, served) = stepped(tuned)
        *_, (_, _, before) = stepped(untuned)
    whole = Tree(tree.tokens, tree.signals, tree.ancestor_paths)
    trained = network.log_probs(whole, nodes)
    torch.testing.assert_close(served, trained, atol=0.02, rtol=0)
    assert (served - before).abs().max() > 0.1
    trained[:, 5].sum().backward()
    assert all(parameter.grad is not None for parameter in network.parameters() if parameter.requires_grad)
    with torch.inference_mode():
        torch.testing.assert_close(tuned.states(whole.branch(), 0.5), network.states(whole, 0.5), atol=0.02, rtol=0.01)


@pytest.mark.parametrize("family", ["gpt_neo", "mixtral", "qwen3_5", "gemma4"])
def test_a_family_with_ordinary_rows_meets_a_request(write_model, family, tmp_path):
    write_model(tmp_path, *FAMILIES[family])
    [sentence] = Generator.load(f"hf:{tmp_path}").generate("zebra|hero@2", length=5, n=1)
    assert sentence.tokens[1] in ("zebra", "hero") and len(sentence.tokens) == 5


def test_a_model_that_cannot_be_served_is_refused_before_any_training(write_model, tmp_path):
    write_model(tmp_path, "bert", SIZES)  # each token sees those after it
    with pytest.raises(UserError, match="cannot be a writer"):
        AdapterNetwork(find_model(str(tmp_path)), AdapterModel(rank=2), TUNED)
