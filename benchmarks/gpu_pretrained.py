"""gpu.py's checks and timing of the pretrained writer. They need its libraries, which the others do not."""

import tempfile
import time
from functools import partial
from pathlib import Path

import tokenizers
import torch
import transformers
from gpu_checks import CPU, LABELS, ROWS, check_gradient, jittered, require

from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.examples import ExampleMaker
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.objective import AdapterObjective
from wordpin.generation.writers.pretrained.prompts import TUNED, UNTUNED
from wordpin.generation.writers.pretrained.settings import AdapterModel
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.generation.writers.texts import Texts
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.loading import load_runtime
from wordpin.inference.runtime.tree import ROOT, Tree

SMALL = {
    "hidden_size": 48,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "vocab_size": 400,
}
DEFAULT_BASE = {
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "vocab_size": 49_152,
}


def write_base(folder: Path, sizes: dict[str, int]) -> None:
    """A Llama with random weights, so that nothing is downloaded."""
    cutter = tokenizers.ByteLevelBPETokenizer()
    cutter.train_from_iterator([UNTUNED.opening] * 2, 400, special_tokens=["<s>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=cutter._tokenizer, bos_token="<s>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes)).save_pretrained(folder)


def adapter_objective(base: Path, device: torch.device) -> AdapterObjective:
    torch.manual_seed(0)
    files = find_model(str(base))
    model = jittered(AdapterNetwork(files, AdapterModel(rank=2), TUNED)).to(device)
    texts = Texts([["The", "bus", "was", *["very"] * row, "late", "."] for row in ROWS], LABELS, ROWS)
    maker = ExampleMaker(Subwords(files), Vocabulary([], [], []), TUNED)
    return AdapterObjective(model, maker, {"mood": ["sad", "glad"]}, texts, texts, 0)


def requests(count: int) -> list[dict[str, object]]:
    return [{"words": "zebra@3", "length": 6, "n": 2, "seed": seed} for seed in range(count)]


def generator_on(base: Path, device: torch.device) -> Generator:
    return Generator.load(f"hf:{base}", device="cuda" if device.type == "cuda" else "cpu")


def check_writing(base: Path, device: torch.device) -> None:
    trained = adapter_objective(base, CPU).model
    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        trained.save(Path(folder))
        runtime = load_runtime(trained.base, Adapters.load(Path(folder)), device)
        expected, found = (each.log_probs(tree := Tree(), [tree.add(ROOT, [0, 5, 6])]) for each in (trained, runtime))
    require(torch.allclose(found.cpu(), expected, atol=0.02), "its next token's probabilities differ")
    generator = generator_on(base, device)
    together = generator.answer(requests(8))
    written = [(sentence["tokens"][2], len(sentence["tokens"])) for sentence in together[0]["sentences"]]
    require(written == [("zebra", 6)] * 2, "it does not meet a request")
    require(generator.answer(requests(1)) == together[:1], "other requests change its sentences")


def check_pretrained(device: torch.device) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_base(base := Path(folder), SMALL)
        check_gradient(partial(adapter_objective, base), device)
        check_writing(base, device)


def engine_rates(device: torch.device) -> dict[str, float]:
    """Requests a second, as a list and one by one. On a card the model has the default base's sizes."""
    is_gpu = device.type == "cuda"
    with tempfile.TemporaryDirectory() as folder:
        write_base(base := Path(folder), DEFAULT_BASE if is_gpu else SMALL)
        generator = generator_on(base, device)
    generator.answer(requests(1))
    listed, started = requests(128 if is_gpu else 4), time.perf_counter()
    generator.answer(listed)
    list_rate, started = len(listed) / (time.perf_counter() - started), time.perf_counter()
    for request in (few := listed[:8]):
        generator.answer([request])
    return {
        "engine_list": round(list_rate, 2),
        "engine_one_by_one": round(len(few) / (time.perf_counter() - started), 2),
    }
