"""Prepares the tuning of a base model by choosing its sentences, and afterwards trains the discriminators."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from wordpin.console import say
from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.discriminators import Probes, balanced_rows, fit_probe
from wordpin.generation.writers.pretrained.examples import Example, ExampleMaker, TrainingSentence
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.objective import AdapterObjective
from wordpin.generation.writers.pretrained.prompts import TUNED, InputFormat
from wordpin.generation.writers.pretrained.scoring import Scorer, cached_opening
from wordpin.generation.writers.pretrained.settings import AdapterModel, FromStarter, WarmStart
from wordpin.generation.writers.pretrained.stand_ins import StandInFinder, save_stand_ins
from wordpin.generation.writers.pretrained.starter import starter_record
from wordpin.generation.writers.pretrained.starter_text import rehearsed
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.generation.writers.pretrained.warm import Ancestor, blended, risen_words, warm_parts
from wordpin.generation.writers.selection import by_sense
from wordpin.generation.writers.texts import Texts, first_rows, shown_labels
from wordpin.inference.critic.critic import Critic
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.loading import load_runtime
from wordpin.lineage.learned import LEARNED, save_learned
from wordpin.models.training.settings import TrainingSettings
from wordpin.paths import CorpusPaths
from wordpin.starter import files as starter_files
from wordpin.storage import write_json

POOL = 15  # sentences are looked at for each that is chosen


class Pool(NamedTuple):
    """The part of the train split that sentences are chosen from."""

    rows: Ints
    sentences: Sentences
    evident: dict[str, Ints]  # the labels that a discriminator can see in each sentence itself


def pool_size(wanted: int | None, labelled: int) -> int | None:
    return wanted and max(wanted, labelled) * POOL


def warm_pool(ancestor: Ancestor, warm: WarmStart, labelled: int) -> Ints:
    """Returns the rows that a warm start chooses from: the start of the split, and new text from anywhere in it."""
    start = np.arange(len(ancestor.is_old))[: pool_size(warm.sentences, labelled)]
    return np.union1d(start, np.flatnonzero(~ancestor.is_old)[: 2 * POOL * warm.sentences])


@dataclass(frozen=True)
class Tuning:
    objective: AdapterObjective
    maker: ExampleMaker
    attributes: dict[str, list[str]]
    chosen: Texts  # the objective's first sentences. Any after them are the starter's
    train: Texts
    dev: Texts
    critic: Critic | None
    is_critics_choice: bool  # whether it chose the sentences, which it does only if there are more than are wanted
    ancestor: Ancestor | None

    def learned_rows(self, seen: Ints) -> Ints:
        """Returns the rows of the encoded train split, given the rows of the objective."""
        return self.chosen.rows[seen[seen < len(self.chosen.rows)]]

    def finish(self, seen: Ints, label_sentences: int, split: Path, split_size: int, folder: Path) -> None:
        """Blends a warm start's weights, trains the discriminators, finds stand-ins, and records what was learned.

        `seen` are the objective's rows that the adapters were trained on.
        """
        layers, learned = {}, {"writer": self.learned_rows(seen)}
        if self.ancestor:
            network = self.objective.model
            network.load_state_dict(blended(network.state_dict(), self.ancestor.weights))
            learned["ancestors"] = np.flatnonzero(self.ancestor.is_taught)
        scorer = self._serving_scorer()
        if self.attributes:
            # The probes learn from the evident labels, and are calibrated on dev's labels as they were given.
            train = self.train.take(balanced_rows(self.train.labels, label_sentences))
            dev = self.dev.take(balanced_rows(self.dev.labels, label_sentences // 3))
            features, dev_features = (scorer.features(self._plain(each.tokens)) for each in (train, dev))
            for name, values in self.attributes.items():
                layers[name] = fit_probe(features, train.labels[name], dev_features, dev.labels[name], len(values))
            learned["discriminators"] = train.rows
        Probes(layers).save(folder)
        if self.critic:
            save_stand_ins(folder, StandInFinder(scorer, self.maker, self.critic.masked).find(split))
        chooser = self.critic.digest if self.critic and self.is_critics_choice else None
        write_json(folder / "selection.json", {"critic": chooser})
        save_learned(folder / Path(LEARNED).name, learned, split_size)

    def _plain(self, sentences: list[list[str]]) -> list[Example]:
        return list(map(self.maker.plain, sentences))

    def _serving_scorer(self) -> Scorer:
        """Returns a scorer on the serving runtime, which the probes will meet, and which is several times as fast."""
        network = self.objective.model
        adapters = Adapters({name: value.cpu() for name, value in network.state_dict().items()})
        runtime = load_runtime(network.base, adapters, network.device)
        return Scorer(runtime, cached_opening(runtime, self.maker.subwords, network.format), network.format.read_at)


class Start(NamedTuple):
    """The adapters that tuning begins with. With neither field, it begins with the base model alone."""

    starter: FromStarter | None = None
    warm: tuple[Ancestor, WarmStart] | None = None  # the ancestor was tuned from the starter if `starter` is set

    @property
    def format(self) -> InputFormat:
        return InputFormat(**starter_record()["format"]) if self.starter else TUNED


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
    start: Start = Start(),  # noqa: B008  It is immutable.
) -> Tuning:
    """Chooses the training sentences, and builds the network and its objective. `dev_pool` is the start of dev."""
    vocabulary, warm = Vocabulary.load(paths.vocabulary), start.warm
    torch.manual_seed(settings.seed)
    network = AdapterNetwork(base, model, start.format).to(device)
    if warm or start.starter:
        network.load_state_dict(warm[0].weights if warm else Adapters.load(starter_files.MODEL).weights)
    shown = shown_labels(pool.sentences, pool.evident, attributes)
    ends_in_marks = bool(pool.sentences.end_marks(vocabulary))
    train = Texts.load(paths, "train", shown, pool.rows).plainest_first(vocabulary, ends_in_marks)
    dev = Texts.load(paths, "dev", dev_pool.labels, np.arange(len(dev_pool))).plainest_first(vocabulary, ends_in_marks)
    # Many chosen sentences have a risen word. It is pinned in training, or the model would write it unasked.
    risen = risen_words(warm[0].word_counts, vocabulary) if warm else frozenset()
    if warm:
        parts = warm_parts(train, *warm, risen)
    else:
        parts = [(np.arange(len(train.tokens)), settings.sentences or len(train.tokens))]
    chooser = critic if any(count < len(own) for own, count in parts) else None
    if chooser:
        say(f"The critic is choosing {sum(count for _, count in parts):,} sentences to train on.")
    chosen = train.take(np.concatenate([own[_best(train.take(own), count, chooser)] for own, count in parts if count]))
    sentences = _labelled(chosen, attributes)
    if start.starter:
        sentences += rehearsed(round(start.starter.rehearsed * len(sentences)), settings.seed)
    maker = ExampleMaker(Subwords(base), vocabulary, start.format, pinned_first=risen)
    checked = _labelled(dev.take(np.arange(len(dev.tokens))[: settings.dev_sentences]), {})
    objective = AdapterObjective(network, maker, sentences, checked, settings.seed)
    return Tuning(objective, maker, attributes, chosen, train, dev, critic, bool(chooser), warm[0] if warm else None)


def _labelled(texts: Texts, attributes: dict[str, list[str]]) -> list[TrainingSentence]:
    columns = [(attributes[name], texts.labels[name]) for name in sorted(attributes)]
    return [
        TrainingSentence(tokens, [values[column[row]] for values, column in columns if column[row] != NO_LABEL])
        for row, tokens in enumerate(texts.tokens)
    ]


def _best(texts: Texts, count: int, critic: Critic | None) -> Ints:
    order = by_sense(texts.tokens, count, critic) if critic else np.arange(len(texts.tokens))
    return order[first_rows(texts.take(order).labels, len(order), count)]
