"""Tunes a base model on a corpus: chooses the sentences, and trains the discriminators after the adapters."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.console import say
from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.critic.critic import Critic
from wordpin.hub.files import ModelFiles
from wordpin.paths import CorpusPaths
from wordpin.runtime.adapters import Adapters
from wordpin.runtime.loading import load_runtime
from wordpin.storage import write_json
from wordpin.training.settings import TrainingSettings
from wordpin.writers.learned import LEARNED, save_learned
from wordpin.writers.pretrained.discriminators import Features, Probes, balanced_rows, fit_probe
from wordpin.writers.pretrained.examples import ExampleMaker, first_rows
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.objective import AdapterObjective
from wordpin.writers.pretrained.prompts import TUNED, InputFormat
from wordpin.writers.pretrained.scoring import Scorer, opening_tree
from wordpin.writers.pretrained.settings import AdapterModel, WarmStart
from wordpin.writers.pretrained.subwords import Subwords
from wordpin.writers.selection import by_sense
from wordpin.writers.texts import Texts, shown_labels

POOL = 15  # sentences are looked at for each that is chosen
NEW_POOL = 4  # and of new text, at least so many: a little of it must not be learned whole, slips and all
RISE, NOVEL_SHARE = 3, 0.6  # a word has risen if its share is so many times what it was. Its sentences come first


class Pool(NamedTuple):
    """The part of the train split that sentences are chosen from."""

    rows: Ints
    sentences: Sentences
    evident: dict[str, Ints]  # the labels that they show


@dataclass(frozen=True)
class Ancestor:
    """What a warm start takes over."""

    line: list[str]  # its digest, and those of its own ancestors
    weights: dict[str, Tensor]
    word_counts: dict[str, int]
    taught: NDArray[np.uint64]  # the ids of the sentences that its adapters hold
    is_taught: NDArray[np.bool_]  # the same, for each row of today's encoded train split
    is_old: NDArray[np.bool_]  # and whether its own train split had that row


def pool_size(wanted: int | None, labelled: int) -> int | None:
    return wanted and max(wanted, labelled) * POOL


def warm_pool(ancestor: Ancestor, warm: WarmStart, labelled: int) -> Ints:
    """New text is sought in the whole split, since its start holds little of it."""
    start = np.arange(len(ancestor.is_old))[: pool_size(warm.sentences, labelled)]
    return np.union1d(start, np.flatnonzero(~ancestor.is_old)[: 2 * POOL * warm.sentences])


@dataclass(frozen=True)
class Tuning:
    objective: AdapterObjective
    maker: ExampleMaker
    attributes: dict[str, list[str]]
    train: Texts
    dev: Texts
    critic: str | None  # the digest of the one that chose the sentences, if one did
    ancestor: Ancestor | None

    def finish(self, seen: Ints, label_sentences: int, split_size: int, folder: Path) -> None:
        """Trains the discriminators, and records which sentences they and the adapters have learned from.

        `seen` are the objective's rows that the adapters were trained on.
        """
        layers, learned = {}, {"writer": self.objective.train.rows[seen]}
        if self.ancestor:
            learned["ancestors"] = np.flatnonzero(self.ancestor.is_taught)
        if self.attributes:
            # They learn from labels that a sentence shows, and are calibrated on dev's labels as they were given.
            train = self.train.take(balanced_rows(self.train.labels, label_sentences))
            dev = self.dev.take(balanced_rows(self.dev.labels, label_sentences // 3))
            features, dev_features = self._features(train, dev)
            for name, values in self.attributes.items():
                layers[name] = fit_probe(features, train.labels[name], dev_features, dev.labels[name], len(values))
            learned["discriminators"] = train.rows
        Probes(layers).save(folder)
        write_json(folder / "selection.json", {"critic": self.critic})
        save_learned(folder / Path(LEARNED).name, learned, split_size)

    def _features(self, *sets: Texts) -> list[Features]:
        """By the runtime that will serve them, which is also several times as fast."""
        network = self.objective.model
        adapters = Adapters({name: value.cpu() for name, value in network.state_dict().items()})
        runtime = load_runtime(network.base, adapters, network.device)
        opened = opening_tree(self.maker.subwords, network.format)
        with torch.inference_mode():
            runtime.log_probs(opened, [len(opened) - 1])
            scorer = Scorer(runtime, opened, network.format.read_at)
            return [scorer.features(list(map(self.maker.plain, texts.tokens))) for texts in sets]


def prepare(
    paths: CorpusPaths,
    base: ModelFiles,
    model: AdapterModel,
    settings: TrainingSettings,
    attributes: dict[str, list[str]],
    pool: Pool,
    dev_pool: Sentences,
    device: torch.device,
    critic: Critic | None = None,
    warm: tuple[Ancestor, WarmStart] | None = None,
    format: InputFormat = TUNED,
) -> Tuning:
    """`dev_pool` has the first sentences of dev."""
    vocabulary = Vocabulary.load(paths.vocabulary)
    torch.manual_seed(settings.seed)
    network = AdapterNetwork(base, model, format).to(device)
    shown = shown_labels(pool.sentences, pool.evident, attributes)
    ends_in_marks = bool(pool.sentences.end_marks(vocabulary))
    train = Texts.load(paths, "train", shown, pool.rows).plainest_first(vocabulary, ends_in_marks)
    dev = Texts.load(paths, "dev", dev_pool.labels, np.arange(len(dev_pool))).plainest_first(vocabulary, ends_in_marks)
    if warm:
        network.load_state_dict(warm[0].weights)
        parts = warm_parts(train, *warm, vocabulary)
    else:
        parts = [(np.arange(len(train.tokens)), settings.sentences or len(train.tokens))]
    critic = critic if any(count < len(own) for own, count in parts) else None
    if critic:
        say(f"The critic is choosing {sum(count for _, count in parts):,} sentences to train on.")
    chosen = np.concatenate([own[_best(train.take(own), count, critic)] for own, count in parts if count])
    maker, checked = (
        ExampleMaker(Subwords(base), vocabulary, format),
        np.arange(len(dev.tokens))[: settings.dev_sentences],
    )
    objective = AdapterObjective(network, maker, attributes, train.take(chosen), dev.take(checked), settings.seed)
    return Tuning(
        objective, maker, attributes, train, dev, critic.digest if critic else None, warm[0] if warm else None
    )


def _best(texts: Texts, count: int, critic: Critic | None) -> Ints:
    order = by_sense(texts.tokens, count, critic) if critic else np.arange(len(texts.tokens))
    return order[first_rows(texts.take(order).labels, len(order), count)]


def warm_parts(texts: Texts, ancestor: Ancestor, warm: WarmStart, vocabulary: Vocabulary) -> list[tuple[Ints, int]]:
    """New sentences with a word that has risen, other new ones, and old ones: which, and how many."""
    risen, is_new = _risen_words(ancestor.word_counts, vocabulary), ~ancestor.is_old[texts.rows]
    is_novel = is_new & [not risen.isdisjoint(map(str.lower, tokens)) for tokens in texts.tokens]
    new = min(math.ceil(warm.new_share * warm.sentences), math.ceil(is_new.sum() / NEW_POOL))
    novel = max(min(int(NOVEL_SHARE * new), int(is_novel.sum()) // NEW_POOL), new - int((is_new & ~is_novel).sum()))
    old, fresh = max(round(new / warm.new_share) - new, 1), ~is_new & ~ancestor.is_taught[texts.rows]
    parts = (is_novel, novel), (is_new & ~is_novel, new - novel), (fresh if fresh.sum() >= old else ~is_new, old)
    return [(np.flatnonzero(rows), min(count, int(rows.sum()))) for rows, count in parts]


def _risen_words(before: dict[str, int], now: Vocabulary) -> set[str]:
    """A word that was too rare to be counted is taken to have been as rare as the rarest."""
    growth, least = sum(now.counts) / sum(before.values()), min(filter(None, [*before.values(), *now.counts]))
    counts = zip(now.words, now.counts, strict=True)
    return {word for word, count in counts if word.isalpha() and count >= RISE * growth * before.get(word, least)}
