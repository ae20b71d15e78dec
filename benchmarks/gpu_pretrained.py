"""gpu.py's checks of the pretrained writer. They need transformers and peft, which the others do not."""

import tempfile
from functools import partial
from pathlib import Path

import tokenizers
import torch
import transformers
from gpu_checks import CPU, LABELS, ROWS, check_gradient, jittered, require

from wordpin import Generator
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.hub.files import find_model
from wordpin.training.devices import device_named
from wordpin.writers.pretrained.examples import ExampleMaker
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.objective import AdapterObjective, Texts
from wordpin.writers.pretrained.pieces import Pieces
from wordpin.writers.pretrained.prompts import TUNED, UNTUNED
from wordpin.writers.pretrained.scoring import Scorer
from wordpin.writers.pretrained.settings import AdapterModel
from wordpin.writers.pretrained.tree import ROOT, Tree


def write_base(folder: Path) -> None:
    """A small Llama, so that nothing is downloaded."""
    cutter = tokenizers.ByteLevelBPETokenizer()
    cutter.train_from_iterator([UNTUNED.opening] * 2, 400, special_tokens=["<s>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=cutter._tokenizer, bos_token="<s>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)


def adapter_objective(base: Path, device: torch.device) -> AdapterObjective:
    torch.manual_seed(0)
    model = jittered(AdapterNetwork(find_model(str(base)), AdapterModel(rank=2), TUNED)).to(device)
    scorer = Scorer(model, Pieces(model.tokenizer, base.name))
    texts = Texts([["The", "bus", "was", *["very"] * row, "late", "."] for row in ROWS], LABELS, ROWS)
    maker = ExampleMaker(scorer.pieces, Vocabulary([], [], []), TUNED)
    return AdapterObjective(scorer, maker, {"mood": ["sad", "glad"]}, texts, texts, 0)


def check_writing(base: Path) -> None:
    """The pretrained writer takes CUDA by itself. The word-level one always writes on the CPU."""
    trained = adapter_objective(base, CPU).model
    with tempfile.TemporaryDirectory() as folder:
        trained.save(Path(folder))
        merged = AdapterNetwork.for_writing(trained.base, Path(folder), device_named("auto"))
    expected, found = (model(tree := Tree(), [tree.add(ROOT, [0, 5, 6])]).cpu() for model in (trained, merged))
    require(torch.allclose(found, expected, atol=0.02), "its next piece's probabilities differ")
    written = Generator.load(f"hf:{base}").generate({"zebra": 3}, length=6, n=2)
    require([(s.tokens[2], len(s.tokens)) for s in written] == [("zebra", 6)] * 2, "it does not meet a request")


def check_pretrained(device: torch.device) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_base(base := Path(folder))
        check_gradient(partial(adapter_objective, base), device)
        check_writing(base)
