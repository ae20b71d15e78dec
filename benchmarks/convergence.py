"""Seconds to train pos+hidden at 300 units to a fixed dev perplexity, against two baselines, in one run.

The text is the default corpus's movie reviews. `plain` has a full softmax and the paper's batch of 32. `expert` has
PyTorch's adaptive softmax, its own best batch, and bfloat16 where the processor has it. Each makes one pass with a
decaying rate, over as few sentences as it was found to need. One that ends above the target starts again with more.

To tune one, give it a fixed time: `--try expert sentences=20000 learning_rate=0.003`.
"""

import argparse
import json
import math
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from plain_coupled import MAX_TOKENS, UNITS, PlainCoupled, PlainStepper

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.counting import build_vocabulary
from wordpin.corpus.prepare.encode import encode
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.prepare.split import write_splits
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import ReadSettings, SentenceSettings, SplitSettings, VocabularySettings
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.settings import ModelSettings
from wordpin.models.training.devices import choose_device, matmul_dtype
from wordpin.models.training.loop import batches
from wordpin.models.training.pivots import fixed_pivots, training_pivots
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.setup import new_model
from wordpin.models.training.stepper import Stepper, rate_factor
from wordpin.pipeline.params import load_params
from wordpin.storage import write_table
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective, predicted_tokens

TARGET, DEV_SENTENCES, GROWTH = 125, 5000, 1.15
RECIPES: dict[str, dict[str, Any]] = {
    "ours": {"sentences": 28000, "batch_size": 256, "learning_rate": 0.012, "embedding_rate_factor": 0.6}
    | {"optimiser": "muon", "bfloat16": True, "head_words": 250, "widest_band": 500},
    "expert": {"sentences": 31000, "batch_size": 128, "learning_rate": 0.004, "embedding_rate_factor": 2}
    | {"bfloat16": True, "cutoffs": [1000, 5000]},
    "plain": {"sentences": 24000, "batch_size": 32, "learning_rate": 0.0015, "embedding_rate_factor": 2},
}


@dataclass(frozen=True)
class Text:
    vocabulary: Vocabulary
    train: Sentences
    dev: Sentences


def movie_reviews(folder: Path) -> Text:
    source = load_params(Path(__file__).parents[1] / "params.yaml").corpora["movies"].source
    fetch(source, folder / "source")
    documents = read_documents(folder / "source", source.files, ReadSettings())
    write_sentences(documents, [], SentenceSettings(max_tokens=MAX_TOKENS), folder / "sentences.parquet")
    write_splits(folder / "sentences.parquet", SplitSettings(), folder)
    vocabulary = build_vocabulary(pl.scan_parquet(folder / "train.parquet"), VocabularySettings().min_count)

    def encoded(name: str) -> Sentences:
        write_table(folder / name, encode(pl.scan_parquet(folder / f"{name}.parquet"), vocabulary, {})[0].to_arrow())
        return Sentences.load(folder / name)

    return Text(vocabulary, encoded("train"), encoded("dev").head(DEV_SENTENCES))


def trained(text: Text, recipe: dict[str, Any]) -> tuple[float, float]:
    """The seconds of training, and the dev perplexity after it."""
    shape = {key: recipe[key] for key in ("head_words", "widest_band") if key in recipe}
    settings = TrainingSettings(epochs=1, **{key: recipe[key] for key in recipe.keys() - {*shape, "cutoffs"}})
    train, device = text.train.head(settings.sentences), choose_device("cpu")
    steps = [rows for _, rows in batches(len(train), settings)]
    schedule = [(rows, (step + 0.5) / len(steps)) for step, rows in enumerate(steps)]
    if shape:
        sizes = ModelSettings(hidden_size=UNITS, **shape)
        model = new_model(CoupledRNN, sizes, text.vocabulary, seed=0, variant="pos_hidden", max_tokens=MAX_TOKENS)
        objective = CoupledObjective(model, train, text.dev, settings.seed)
        stepper, started = Stepper(objective, settings), time.perf_counter()
        for rows, progress in schedule:
            stepper.step(rows, 0, progress)
        return time.perf_counter() - started, math.exp(objective.dev_loss())

    torch.manual_seed(0)
    is_halved = matmul_dtype(device, settings.bfloat16) == torch.bfloat16
    plain = PlainCoupled(torch.tensor(text.vocabulary.counts), recipe.get("cutoffs", ()), is_halved)
    plain_stepper, pivots = PlainStepper(plain, settings.embedding_rate_factor), training_pivots(train, 0, 0)
    started = time.perf_counter()
    for rows, progress in schedule:
        plain_stepper.step(train.take(rows), pivots[rows], settings.learning_rate * rate_factor("decay", progress))
    return time.perf_counter() - started, perplexity(plain.eval(), text.dev)


@torch.no_grad()
def perplexity(model: PlainCoupled, dev: Sentences) -> float:
    pivots, parts = fixed_pivots(dev), dev.batches(256)
    losses = [model(dev.take(rows), pivots[rows]).item() for rows in parts]
    return math.exp(np.average(losses, weights=[predicted_tokens(dev)[rows].sum() for rows in parts]))


def report(name: str, text: Text, recipe: dict[str, Any]) -> tuple[float, float]:
    seconds, reached = trained(text, recipe)
    print(f"{name:8}{recipe['sentences']:8,} sentences {seconds:7.1f} s, perplexity {reached:.1f}", flush=True)
    return seconds, reached


def seconds_to_target(name: str, text: Text) -> float:
    recipe = dict(RECIPES[name])
    while (result := report(name, text, recipe))[1] > TARGET:
        if recipe["sentences"] >= len(text.train):
            raise SystemExit(f"{name} does not reach a perplexity of {TARGET}.")
        recipe["sentences"] = round(recipe["sentences"] * GROWTH)
    return round(result[0], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--try", dest="trials", nargs="+", action="append", metavar=("NAME", "KEY=JSON"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        text = movie_reviews(Path(folder))
    for name, *changes in arguments.trials or ():
        pairs = (change.split("=") for change in changes)
        report(name, text, RECIPES[name] | {key: json.loads(value) for key, value in pairs})
    if not arguments.trials:
        ours, expert, plain = (seconds_to_target(name, text) for name in RECIPES)
        ratios = {"ratio": round(plain / ours, 2), "expert": expert, "ratio_to_expert": round(expert / ours, 2)}
        print(json.dumps({"ours": ours, "baseline": plain, **ratios, "unit": "seconds"}))


if __name__ == "__main__":
    main()
