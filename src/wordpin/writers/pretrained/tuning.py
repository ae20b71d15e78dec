"""Tunes a base model on a corpus: chooses the sentences, and trains the discriminators after the adapters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.paths import CorpusPaths
from wordpin.training.settings import TrainingSettings
from wordpin.writers.pretrained.base_model import BaseFiles
from wordpin.writers.pretrained.discriminators import Features, Probes, balanced_rows, fit_probe
from wordpin.writers.pretrained.examples import ExampleMaker, first_rows
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.objective import AdapterObjective, Texts
from wordpin.writers.pretrained.pieces import Pieces
from wordpin.writers.pretrained.prompts import TUNED_OPENING
from wordpin.writers.pretrained.scoring import Scorer
from wordpin.writers.pretrained.settings import AdapterModel

POOL = 15  # sentences are looked at for each that is chosen


def pool_size(wanted: int | None, labelled: int) -> int | None:
    return wanted and max(wanted, labelled) * POOL


@dataclass(frozen=True)
class Tuning:
    objective: AdapterObjective
    scorer: Scorer
    maker: ExampleMaker
    attributes: dict[str, list[str]]
    train: Texts
    dev: Texts

    def save_discriminators(self, sentences: int, folder: Path) -> None:
        """They learn from labels that a sentence shows, and are calibrated on dev's labels as they were given."""
        layers = {}
        if self.attributes:
            train, labels = self._features(self.train, sentences)
            dev, dev_labels = self._features(self.dev, sentences // 3)
            for name, values in self.attributes.items():
                layers[name] = fit_probe(train, labels[name], dev, dev_labels[name], len(values))
        Probes(layers).save(folder)

    def _features(self, texts: Texts, count: int) -> tuple[Features, dict[str, Ints]]:
        chosen = texts.take(balanced_rows(texts.labels, count))
        return self.scorer.features(list(map(self.maker.plain, chosen.tokens))), chosen.labels


def prepare(
    paths: CorpusPaths,
    base: BaseFiles,
    model: AdapterModel,
    settings: TrainingSettings,
    attributes: dict[str, list[str]],
    pools: tuple[Sentences, Sentences],
    evident: dict[str, Ints],
    device: torch.device,
) -> Tuning:
    """`pools` are the first sentences of train and dev, and `evident` the labels that those of train show."""
    vocabulary, (train_pool, dev_pool) = Vocabulary.load(paths.vocabulary), pools
    torch.manual_seed(settings.seed)
    network = AdapterNetwork(base, model).to(device)
    scorer = Scorer(network, Pieces(network.tokenizer, base.name), TUNED_OPENING)
    scorer.require_trees()
    # Where a value is seldom evident, as the middle of five stars is, the labels as given must do.
    shown = {
        name: column
        if np.bincount(column[column != NO_LABEL], minlength=len(attributes[name])).min() >= POOL
        else train_pool.labels[name]
        for name, column in evident.items()
    }
    ends_in_marks = bool(train_pool.end_marks(vocabulary))
    train = Texts.load(paths, "train", shown, len(train_pool)).by_cleanness(vocabulary, ends_in_marks)
    dev = Texts.load(paths, "dev", dev_pool.labels, len(dev_pool)).by_cleanness(vocabulary, ends_in_marks)
    maker = ExampleMaker(scorer.pieces, vocabulary)
    chosen = (
        train.take(first_rows(train.labels, len(train.tokens), settings.sentences)),
        dev.take(np.arange(len(dev.tokens))[: settings.dev_sentences]),
    )
    return Tuning(
        AdapterObjective(scorer, maker, attributes, *chosen, settings.seed), scorer, maker, attributes, train, dev
    )
