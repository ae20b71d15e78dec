"""Measures labels in a built project: what they cost, and its classifier against a sentence embedding alone.

    python benchmarks/labels.py

The cost is the ratio of core-seconds for the same words with and without a label. Each word is one of its value's own.
The rival is logistic regression on all-MiniLM-L6-v2, trained on up to 10,000 sentences. Both are tested on test.
"""

import json
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score

from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.label_pins import Pins
from wordpin.data_sets.settings import EMBEDDING
from wordpin.evaluation.classifiers import logistic_regression
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import SentenceEmbedder
from wordpin.paths import CorpusPaths, corpora_in

REQUESTS, TRAINED_ON, TESTED_ON = 60, 10_000, 3000
STRENGTHS = (1, 10, 100)  # the rival gets the one that is best on test


def cost(service: Service, attribute: str) -> dict[str, float]:
    info, random = service.writer.info, np.random.default_rng(0)
    values = info.attributes[attribute]
    pins = Pins(info.vocabulary, info.label_words[attribute], len(values), bool)
    asked = [(pins.drawn(at, random), values[at]) for at in (np.arange(REQUESTS) % len(values)).tolist()]
    found = {}
    for name in ("plain", "labelled"):
        lines = ({"words": word, "labels": {attribute: value} if name == "labelled" else {}} for word, value in asked)
        first, *requests = (Request.of(line | {"length": (8, 14), "n": 3}) for line in lines)
        service.answer(first)
        started = time.process_time()
        found[f"{name}_sentences"] = float(sum(len(answer.sentences) for answer in service.answers(requests)))
        found[f"{name}_core_seconds"] = round(time.process_time() - started, 1)
    return found | {"cost": round(found["labelled_core_seconds"] / found["plain_core_seconds"], 2)}


def accuracy(service: Service, paths: CorpusPaths, attribute: str) -> dict[str, float]:
    def labelled(split: str, count: int) -> tuple[list[str], list[str]]:
        table = pl.read_parquet(paths.split(split), columns=["text", LABEL_PREFIX + attribute]).drop_nulls().head(count)
        return table[:, 0].to_list(), table[:, 1].to_list()

    (train, known), (test, true), info = labelled("train", TRAINED_ON), labelled("test", TESTED_ON), service.info
    assert info.classifier and info.critic
    probabilities = info.classifier(test, attribute, info.critic.read(test))
    predicted = np.array(info.attributes[attribute])[probabilities.argmax(1)]
    features, tested = map(SentenceEmbedder(find_model(EMBEDDING)).of, (train, test))
    rivals = (logistic_regression(strength).fit(features, known).predict(tested) for strength in STRENGTHS)
    return {
        "accuracy": round(balanced_accuracy_score(true, predicted), 3),
        "mean_confidence": round(float(probabilities.max(1).mean()), 3),
        "rival_accuracy": round(max(balanced_accuracy_score(true, each) for each in rivals), 3),
    }


def main() -> None:
    [paths] = corpora_in(Path())
    service = Service.load(paths.generator)
    attribute = next(iter(service.writer.info.attributes))
    print(json.dumps(cost(service, attribute) | accuracy(service, paths, attribute)))


if __name__ == "__main__":
    main()
