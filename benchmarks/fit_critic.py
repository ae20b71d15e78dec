"""Refits the critic's heads to the model-labelled sentences in benchmarks/grades, and says how well they do.

Run it in this project, after `dvc repro split`: a sentence of the corpus is graded under its hash, without its text.
It takes about five minutes on two cores.

    python benchmarks/fit_critic.py
    python benchmarks/fit_critic.py --test FILE   # only tests the present critic, on JSON Lines of `text` and `grade`
"""

import argparse
import hashlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional as F

from wordpin.inference.critic.critic import load_critic
from wordpin.inference.critic.files import HEADS, find_encoder
from wordpin.inference.critic.heads import TAGS, Heads
from wordpin.inference.critic.masked import MaskedModel, tokens_in
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.detokenise import detokenise

GRADES = Path(__file__).with_name("grades")
LAYERS, FOLDS, BATCH = [6, 8, 10], 5, 32
USABLE = 2
BINS = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.001]
Row = dict[str, Any]


def rows_of(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def graded_rows() -> list[Row]:
    cased = read_table(CorpusPaths("movies").split("train"), ["cased"])["cased"].to_pylist()
    corpus = {key_of(text): text for text in (detokenise(tokens.split(" ")) for tokens in cased)}
    rows = (
        row if "text" in row else row | {"text": corpus.get(row["sha256"])} for row in rows_of(GRADES / "sense.jsonl")
    )
    return [row for row in rows if row["text"]]  # a change in how the corpus is read may lose a few


def fold_of(key: Any) -> int:
    return zlib.crc32(str(key).encode()) % FOLDS


@torch.no_grad()
def features_of(masked: MaskedModel, texts: list[str]) -> list[Tensor]:
    found: dict[int, Tensor] = {}
    for places, encodings, states in masked.features(texts, LAYERS):
        found |= dict(zip(places, states.half().split(list(map(len, encodings))), strict=True))
    return [found[at] for at in range(len(texts))]


def train(heads: Heads, loss_of: Callable[[list[int]], Tensor], rows: list[int], epochs: int, rate: float) -> None:
    """Only the weights that the loss depends on change."""
    optimiser = torch.optim.AdamW(heads.train().parameters(), rate, weight_decay=0.3, fused=True)
    batches = [batch for _ in range(epochs) for batch in torch.tensor(rows)[torch.randperm(len(rows))].split(BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        loss_of(batch.tolist()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    heads.eval()


def new_heads(features: list[Tensor]) -> Heads:
    sample = torch.cat(features[:: len(features) // 1000 + 1]).float()
    heads = Heads(LAYERS, sample.shape[1])
    heads.mean, heads.deviation = sample.mean(0), sample.std(0)
    return heads


def fit_sense(features: list[Tensor], rows: list[Row]) -> tuple[Heads, Row]:
    """Calibrated by Platt's scaling, on each fold's predictions for requests that it has not seen."""
    usable = torch.tensor([float(row["grade"] == USABLE) for row in rows])
    folds = [fold_of(row.get("request", row["text"])) for row in rows]

    def odds(heads: Heads, batch: list[int]) -> Tensor:
        return heads.sense(torch.cat([features[at] for at in batch]).float(), [len(features[at]) for at in batch])

    def fitted(without: int | None) -> Heads:
        heads, own = new_heads(features), [at for at, fold in enumerate(folds) if fold != without]
        train(heads, lambda batch: F.binary_cross_entropy_with_logits(odds(heads, batch), usable[batch]), own, 4, 5e-4)
        return heads.requires_grad_(False)

    unseen = torch.zeros(len(rows))
    for fold in range(FOLDS):
        batch = [at for at, own in enumerate(folds) if own == fold]
        unseen[batch] = odds(fitted(fold), batch)
    platt = LogisticRegression().fit(unseen[:, None], usable)
    scale, shift, heads = float(platt.coef_[0, 0]), float(platt.intercept_[0]), fitted(None)
    heads.output.weight.mul_(scale)
    heads.output.bias.mul_(scale).add_(shift)
    return heads, figures(rows, (unseen * scale + shift).sigmoid().tolist())


def fit_tagger(heads: Heads, masked: MaskedModel, rows: list[Row]) -> float:
    """A row's word is in square brackets. Returns the accuracy on words that a trial fit has not seen."""
    texts = [re.sub(r"[][]", "", row["text"]) for row in rows]
    starts = [row["text"].index("[") for row in rows]
    columns = [
        tokens_in(masked.tokenizer.encode(text), (at, at + 1))[0] for text, at in zip(texts, starts, strict=True)
    ]
    features = torch.stack([own[at] for own, at in zip(features_of(masked, texts), columns, strict=True)]).float()
    tags = torch.tensor([TAGS.index(row["pos"]) for row in rows])
    unseen = [at for at, text in enumerate(texts) if fold_of(text[starts[at] :][:3].lower()) == 0]

    def refit(own: list[int]) -> None:
        heads.tagger.requires_grad_().reset_parameters()
        train(heads, lambda batch: F.cross_entropy(heads.tags(features[batch]), tags[batch]), own, 12, 1e-3)

    refit(sorted(set(range(len(rows))).difference(unseen)))
    accuracy = (heads.tags(features[unseen]).argmax(1) == tags[unseen]).float().mean().item()
    refit(list(range(len(rows))))
    return round(accuracy, 3)


def figures(rows: list[Row], senses: list[float]) -> Row:
    """How often a usable sentence is put above an unusable one, and the share that is usable at each sense."""
    usable, bins, requests = (
        np.array([row["grade"] == USABLE for row in rows]),
        np.digitize(senses, BINS),
        defaultdict(list),
    )
    for at, row in enumerate(rows):
        requests[str(row.get("request", at))].append(at)
    mixed = (own for own in requests.values() if 0 < usable[own].sum() < len(own))
    within = [
        senses[good] > senses[bad] for own in mixed for good in own if usable[good] for bad in own if not usable[bad]
    ]
    return {
        "sentences": len(rows),
        "auc": round(roc_auc_score(usable, senses), 3),
        "auc_within_a_request": round(float(np.mean(within)), 3),
        "usable_from_sense": {BINS[at - 1]: round(float(usable[bins == at].mean()), 2) for at in np.unique(bins)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--test", type=Path, metavar="FILE")
    if test := parser.parse_args().test:
        critic, rows = load_critic(torch.device("cpu")), rows_of(test)
        assert critic, "There is no critic to test."
        print(json.dumps(figures(rows, [reading.sense for reading in critic.read([row["text"] for row in rows])])))
        return
    torch.manual_seed(0)
    masked, rows = MaskedModel(find_encoder(), torch.device("cpu")), graded_rows()
    heads, found = fit_sense(features_of(masked, [row["text"] for row in rows]), rows)
    found["tagger_accuracy"] = fit_tagger(heads, masked, rows_of(GRADES / "parts_of_speech.jsonl"))
    heads.save(HEADS)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
