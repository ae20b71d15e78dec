"""Tunes the starter's adapters on its sentences, and writes them to a folder with the sentences' vocabulary.

python tune.py STAGE    # a key of params.yaml, and the folder under data/ to write
"""

import random
import sys
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
import torch
from ruamel.yaml import YAML
from safetensors.torch import save_file

from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.generation.writers.model_info import write_counts
from wordpin.generation.writers.pretrained.examples import ExampleMaker
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.objective import AdapterObjective
from wordpin.generation.writers.pretrained.prompts import STARTER_FORMAT
from wordpin.generation.writers.pretrained.settings import AdapterModel, AdapterTraining
from wordpin.generation.writers.pretrained.starter_text import training_sentences
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.inference.hub.files import find_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.models.training.devices import choose_device
from wordpin.models.training.loop import fit
from wordpin.starter.text import Line, lines
from wordpin.storage import atomically, write_json
from wordpin.text.forms import forms_of

DATA, RESERVED = Path("data"), Path("reserved.txt")
DEV_SHARE = 80  # one sentence in so many is held out, to measure the loss


def is_dev(line: Line) -> bool:
    return zlib.crc32(line.text.encode()) % DEV_SHARE == 0


def main(stage: str) -> None:
    params = YAML(typ="safe").load(Path("params.yaml"))
    own, device = params[stage], choose_device("auto")
    settings = AdapterTraining(**own["training"])
    earlier = params[own["after"]]["kinds"] if "after" in own else []
    every = [line for line in lines() if line.kind in (*earlier, *own["kinds"])]
    dev, rest = [line for line in every if is_dev(line)], [line for line in every if not is_dev(line)]
    rehearsed = random.Random(0).sample([line for line in rest if line.kind in earlier], own.get("rehearsed", 0))
    train = [line for line in rest if line.kind in own["kinds"]] + rehearsed

    tokens = [sentence.tokens for sentence in training_sentences(every)]
    vocabulary = build_vocabulary(pl.LazyFrame({"cased": list(map(" ".join, tokens))}), min_count=1)
    reserved = frozenset().union(*map(forms_of, RESERVED.read_text(encoding="utf-8").splitlines()))
    base = find_model(params["base"])
    torch.manual_seed(settings.seed)
    network = AdapterNetwork(base, AdapterModel(), STARTER_FORMAT).to(device)
    if earlier:
        network.load_state_dict(Adapters.load(DATA / own["after"]).weights)
    maker = ExampleMaker(Subwords(base), vocabulary, STARTER_FORMAT, never_pinned=reserved)
    objective = AdapterObjective(network, maker, training_sentences(train), training_sentences(dev), settings.seed)
    history = fit(objective, settings, stage)

    with atomically(DATA / stage) as folder:
        network.save(folder)
        halved = {name: weight.half() for name, weight in Adapters.load(folder).weights.items()}
        save_file(halved, folder / "weights.safetensors")
        vocabulary.save(folder / "vocabulary.parquet")
        lower = [[token.lower() for token in own] for own in tokens]
        write_counts(folder, lower, np.array(list(map(len, tokens))))
    write_json(Path("metrics", f"{stage}.json"), {"sentences": len(train), **asdict(history.best)})


if __name__ == "__main__":
    main(sys.argv[1])
