import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from wordpin import Generator
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import CausalModel, SentenceEmbedder
from wordpin.storage import sha256_of


@pytest.fixture(scope="module")
def causal_model(tmp_path_factory):
    """An untrained GPT-2 over single characters."""
    folder = tmp_path_factory.mktemp("gpt2")
    characters = ["<|endoftext|>", "Ġ", *map(chr, range(33, 127))]
    (folder / "vocab.json").write_text(json.dumps({c: index for index, c in enumerate(characters)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=96, n_embd=8, n_layer=1, n_head=1, initializer_range=1.0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return str(folder)


def test_padded_batches_score_as_the_library_does_one_by_one(causal_model):
    texts = ["A short one.", "And one that is rather longer than that."]
    tokenizer = transformers.AutoTokenizer.from_pretrained(causal_model)
    model = transformers.AutoModelForCausalLM.from_pretrained(causal_model)
    rows = [torch.tensor([[0, *tokenizer(text)["input_ids"]]]) for text in texts]
    assert CausalModel(find_model(causal_model)).fluency(texts) == pytest.approx(
        [-model(r, labels=r).loss.item() for r in rows]
    )


def test_a_reranker_moves_the_choice_its_way_and_keeps_the_constraints(bundle, generator, causal_model):
    plain, reranked = (g.generate("music@2", n=20) for g in (generator, Generator.load(bundle, reranker=causal_model)))
    fluency = CausalModel(find_model(causal_model)).fluency
    assert fluency([s.text for s in reranked]).mean() > fluency([s.text for s in plain]).mean()
    assert {(s.tokens[1], s.receipt["reranker"]) for s in reranked} == {("music", causal_model)}


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ValueError, match="cannot be loaded"):
        find_model(str(tmp_path))


def test_replay_tells_a_reranker_with_other_weights(wordpin, bundle, causal_model, tmp_path):
    flags = ["--model", bundle, "--reranker", causal_model]
    [row] = wordpin("generate", *flags, "-n", 1, "--json").rows
    assert row["receipt"]["reranker_sha256"] == {
        "model.safetensors": sha256_of(Path(causal_model, "model.safetensors"))
    }
    row["receipt"]["reranker_sha256"]["model.safetensors"] = "0" * 64
    (tmp_path / "out").write_text(json.dumps(row))
    assert "other weights" in wordpin("replay", tmp_path / "out", *flags).out


def test_an_embedding_does_not_depend_on_the_other_texts(base_model):
    embedding = SentenceEmbedder(find_model(str(base_model)))
    embedding._tokenizer.pad_token = "<s>"
    texts = ["The music was lovely and very warm too.", "Dull.", "The cast was cheap."]
    alone = np.concatenate([embedding.of([text]) for text in texts])
    assert np.allclose(embedding.of(texts), alone, atol=1e-5) and np.allclose(np.linalg.norm(alone, axis=1), 1)
