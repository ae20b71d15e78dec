"""Tunes a base model on a corpus: chooses the sentences, and trains the discriminators after the adapters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from wordpin.console import say
from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.critic.critic import Critic
from wordpin.hub.files import ModelFiles
from wordpin.paths import CorpusPaths
from wordpin.storage import write_json
from wordpin.training.settings import TrainingSettings
from wordpin.writers.learned import LEARNED, save_learned
from wordpin.writers.pretrained.discriminators import Features, Probes, balanced_rows, fit_probe
from wordpin.writers.pretrained.examples import ExampleMaker, first_rows
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.objective import AdapterObjective
from wordpin.writers.pretrained.prompts import TUNED, InputFormat
from wordpin.writers.pretrained.settings import AdapterModel
from wordpin.writers.pretrained.subwords import Subwords
from wordpin.writers.selection import by_sense
from wordpin.writers.texts import Texts, shown_labels

POOL = 15  # sentences are looked at for each that is chosen


def pool_size(wanted: int | None, labelled: int) -> int | None:
    return wanted and max(wanted, labelled) * POOL


@dataclass(frozen=True)
class Tuning:
    objective: AdapterObjective
    maker: ExampleMaker
    attributes: dict[str, list[str]]
    train: Texts
    dev: Texts
    critic: str | None  # the digest of the one that chose the sentences, if one did

    def finish(self, seen: Ints, label_sentences: int, split_size: int, folder: Path) -> None:
        """Trains the discriminators, and records which sentences they and the adapters have learned from.

        `seen` are the objective's rows that the adapters were trained on.
        """
        layers, learned = {}, {"writer": self.objective.train.rows[seen]}
        if self.attributes:
            # They learn from labels that a sentence shows, and are calibrated on dev's labels as they were given.
            train = self.train.take(balanced_rows(self.train.labels, label_sentences))
            dev = self.dev.take(balanced_rows(self.dev.labels, label_sentences // 3))
            features, dev_features = self._features(train), self._features(dev)
            for name, values in self.attributes.items():
                layers[name] = fit_probe(features, train.labels[name], dev_features, dev.labels[name], len(values))
            learned["discriminators"] = train.rows
        Probes(layers).save(folder)
        write_json(folder / "selection.json", {"critic": self.critic})
        save_learned(folder / Path(LEARNED).name, learned, split_size)

    def _features(self, texts: Texts) -> Features:
        return self.objective.scorer.features(list(map(self.maker.plain, texts.tokens)))


def prepare(
    paths: CorpusPaths,
    base: ModelFiles,
    model: AdapterModel,
    settings: TrainingSettings,
    attributes: dict[str, list[str]],
    pools: tuple[Sentences, Sentences],
    evident: dict[str, Ints],
    device: torch.device,
    critic: Critic | None = None,
    format: InputFormat = TUNED,
) -> Tuning:
    """`pools` are the first sentences of train and dev, and `evident` the labels that those of train show."""
    vocabulary, (train_pool, dev_pool) = Vocabulary.load(paths.vocabulary), pools
    torch.manual_seed(settings.seed)
    network = AdapterNetwork(base, model, format).to(device)
    shown = shown_labels(train_pool, evident, attributes)
    ends_in_marks = bool(train_pool.end_marks(vocabulary))
    train = Texts.load(paths, "train", shown, len(train_pool)).plainest_first(vocabulary, ends_in_marks)
    dev = Texts.load(paths, "dev", dev_pool.labels, len(dev_pool)).plainest_first(vocabulary, ends_in_marks)
    best, chosen_by = train, None
    if critic and settings.sentences and settings.sentences < len(train.tokens):
        say(f"The critic is choosing {settings.sentences:,} sentences to train on.")
        best = train.take(by_sense(train.tokens, settings.sentences, critic))
        chosen_by = critic.digest
    maker = ExampleMaker(Subwords(base), vocabulary, format)
    chosen = (
        best.take(first_rows(best.labels, len(best.tokens), settings.sentences)),
        dev.take(np.arange(len(dev.tokens))[: settings.dev_sentences]),
    )
    objective = AdapterObjective(network, maker, attributes, *chosen, settings.seed)
    return Tuning(objective, maker, attributes, train, dev, chosen_by)
