import json
import shutil

import pytest
import torch
import transformers

from wordpin import Generator
from wordpin.errors import UserError
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import CausalModel, Classifier
from wordpin.inference.hub.loading import load_model, memory_errors


@pytest.fixture(params=["writer", "reranker", "language judge", "label judge"])
def load(request, bundle):
    """Each way in which a user's model is loaded."""
    return {
        "writer": lambda folder: Generator.load(f"hf:{folder}"),
        "reranker": lambda folder: Generator.load(bundle, reranker=str(folder)),
        "language judge": lambda folder: CausalModel(find_model(str(folder))),
        "label judge": lambda folder: Classifier(find_model(str(folder))),
    }[request.param]


@pytest.fixture
def folder(base_model, tmp_path):
    return shutil.copytree(base_model, tmp_path / "model")


def test_a_models_own_code_is_never_run_and_nobody_is_asked(load, folder, monkeypatch):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')\n")
    classes = ("AutoConfig", "AutoModelForCausalLM", "AutoModelForSequenceClassification")
    own = {"model_type": "own", "auto_map": dict.fromkeys(classes, "own.Own")}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    asked = []
    monkeypatch.setattr("builtins.input", lambda question: asked.append(question) or "y")
    with pytest.raises(UserError, match="code of its own"):
        load(folder)
    assert not asked and not (folder / "ran").exists()


def test_pickled_weights_are_refused(load, folder):
    torch.save(load_model(find_model(str(folder))).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match="safetensors"):
        load(folder)


def test_weights_in_bfloat16_are_computed_in_float32(folder):
    transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).save_pretrained(folder)
    assert CausalModel(find_model(str(folder)))._model.dtype == torch.float32


def test_a_file_that_was_not_hashed_is_not_read(folder):
    files = find_model(str(folder))
    (folder / "generation_config.json").write_text('{"max_new_tokens": 7}')
    assert load_model(find_model(str(folder))).generation_config.max_new_tokens == 7
    del files.sha256["generation_config.json"]
    assert load_model(files).generation_config.max_new_tokens != 7


def test_a_lack_of_memory_is_named_as_that():
    with pytest.raises(UserError, match="not enough memory for a/b"), memory_errors("a/b"):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError, match="must match"), memory_errors("a/b"):
        torch.ones(2) + torch.ones(3)
