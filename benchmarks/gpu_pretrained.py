"""gpu.py's checks and timing of the pretrained writer. They need its libraries, which the others do not."""

import tempfile
import time
from functools import partial
from pathlib import Path

import tokenizers
import torch
import transformers
from gpu_checks import CPU, ROWS, check_gradient, jittered, require

from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.examples import ExampleMaker, TrainingSentence
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.objective import AdapterObjective
from wordpin.generation.writers.pretrained.prompts import TUNED, UNTUNED
from wordpin.generation.writers.pretrained.settings import AdapterModel
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.inference.critic.critic import Critic
from wordpin.inference.critic.files import HEADS
from wordpin.inference.critic.heads import Heads
from wordpin.inference.critic.masked import MaskedModel
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.base import Query, Runtime, TokenGroup
from wordpin.inference.runtime.loading import load_runtime
from wordpin.inference.runtime.tree import ROOT, Tree
from wordpin.loading import opened_service

SMALL = {
    "hidden_size": 48,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "vocab_size": 401,  # no multiple of four, so that rows of logits are not aligned
}
DEFAULT_BASE = {
    "hidden_size": 960,
    "intermediate_size": 2560,
    "num_hidden_layers": 32,
    "num_attention_heads": 15,
    "num_key_value_heads": 5,
    "vocab_size": 49_152,
}
DEFAULT_CRITIC = {"hidden_size": 768, "num_hidden_layers": 12, "vocab_size": 50_265}
ROBERTA_TOKENS = ["<s>", "<pad>", "</s>", "<mask>"]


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
    texts = [TrainingSentence(["The", "bus", "was", *["very"] * row, "late", "."], ["sad"]) for row in ROWS]
    maker = ExampleMaker(Subwords(files), Vocabulary([], [], []), TUNED)
    return AdapterObjective(model, maker, texts, texts, 0)


def requests(count: int) -> list[dict[str, object]]:
    return [{"words": "zebra@3", "length": 6, "n": 2, "seed": seed} for seed in range(count)]


def random_critic(folder: Path, sizes: dict[str, int], device: torch.device) -> Critic:
    """A RoBERTa with random weights, under heads that read the same share of its layers as the real ones."""
    cutter = tokenizers.ByteLevelBPETokenizer(trim_offsets=True)
    cutter.train_from_iterator([UNTUNED.opening] * 2, 400, special_tokens=ROBERTA_TOKENS, show_progress=False)
    cutter.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    transformers.RobertaForMaskedLM(transformers.RobertaConfig(**sizes)).save_pretrained(folder)
    cutter.save(str(folder / "tokenizer.json"))
    layers = [max(layer * sizes["num_hidden_layers"] // 12, 1) for layer in Heads.load(HEADS).layers.tolist()]
    heads = Heads(layers, len(layers) * sizes["hidden_size"]).eval()
    heads.output.bias.data.fill_(3)  # as with the real critic, most drafts then need no repair
    return Critic(MaskedModel(find_model(str(folder)), device), heads, "random")


def generator_on(base: Path, critic_sizes: dict[str, int], device: torch.device) -> Generator:
    with opened_service(f"hf:{base}", device="cuda" if device.type == "cuda" else "cpu") as service:
        service.critic = random_critic(base / "critic", critic_sizes, device)
        return Generator(service)


@torch.inference_mode()
def check_batches(runtime: Runtime) -> None:
    """Each query's answer must have the same bits alone as in a batch, where its rows stand elsewhere."""
    groups, listed = [TokenGroup(runtime.mask(range(0, 400, 2)), 5)], runtime.tensor(range(400))

    def query(seed: int) -> Query:
        tree = Tree()
        root = tree.add(ROOT, range(seed + 1))
        return Query(tree, [tree.add(root, [token]) for token in range(1 + 7 * seed % 30)], groups, listed)

    alone = [runtime.run([query(seed)])[0] for seed in range(24)]
    require(runtime.run(list(map(query, range(24)))) == alone, "other requests change the bits of its answers")


def check_writing(base: Path, device: torch.device) -> None:
    trained = adapter_objective(base, CPU).model
    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        trained.save(Path(folder))
        runtime = load_runtime(trained.base, Adapters.load(Path(folder)), device)
        expected, found = (each.log_probs(tree := Tree(), [tree.add(ROOT, [0, 5, 6])]) for each in (trained, runtime))
    require(torch.allclose(found.cpu(), expected, atol=0.02), "its next token's probabilities differ")
    check_batches(runtime)
    generator = generator_on(base, SMALL, device)
    together = generator.answer(requests(8))
    written = [(sentence["tokens"][2], len(sentence["tokens"])) for sentence in together[0]["sentences"]]
    require(written == [("zebra", 6)] * 2, "it does not meet a request")
    require(generator.answer(requests(8)[5:6]) == together[5:6], "other requests change its sentences")


def check_pretrained(device: torch.device) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_base(base := Path(folder), SMALL)
        check_gradient(partial(adapter_objective, base), device)
        check_writing(base, device)


def engine_rates(device: torch.device) -> dict[str, float]:
    """Requests a second, as a list and one by one. On a card the writer and the critic have their real sizes."""
    is_gpu = device.type == "cuda"
    with tempfile.TemporaryDirectory() as folder:
        write_base(base := Path(folder), DEFAULT_BASE if is_gpu else SMALL)
        generator = generator_on(base, DEFAULT_CRITIC if is_gpu else SMALL, device)
        assert generator._service.writer.runtime
        check_batches(generator._service.writer.runtime)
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
