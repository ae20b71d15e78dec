"""Prepares the tuning of a base model by choosing its sentences, and afterwards saves what goes with the adapters."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from wordpin.console import say
from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.labelling import Labelled
from wordpin.generation.writers.pretrained.examples import ExampleMaker, TrainingSentence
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
from wordpin.generation.writers.texts import Texts, first_rows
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
SMALLEST_POOL = 18_000


class Pool(NamedTuple):
    """The part of the train split that sentences are chosen from."""

    texts: Texts  # plainest first, with their evident labels
    labelled: Labelled | None


def pool_size(wanted: int | None) -> int | None:
    return wanted and max(wanted * POOL, SMALLEST_POOL)


def warm_pool(ancestor: Ancestor, warm: WarmStart) -> Ints:
    """Returns the rows that a warm start chooses from: the start of the split, and new text from anywhere in it."""
    start = np.arange(len(ancestor.is_old))[: pool_size(warm.sentences)]
    return np.union1d(start, np.flatnonzero(~ancestor.is_old)[: 2 * POOL * warm.sentences])


@dataclass(frozen=True)
class Tuning:
    objective: AdapterObjective
    maker: ExampleMaker
    chosen: Texts  # the objective's first sentences. Any after them are the starter's
    labelled: Labelled | None
    critic: Critic | None
    is_critics_choice: bool  # whether it chose the sentences, which it does only if there are more than are wanted
    ancestor: Ancestor | None

    def learned_rows(self, seen: Ints) -> Ints:
        """Returns the rows of the encoded train split, given the rows of the objective."""
        return self.chosen.rows[seen[seen < len(self.chosen.rows)]]

    def finish(self, seen: Ints, split: Path, split_size: int, folder: Path) -> None:
        """Blends a warm start's weights, saves the classifier, finds stand-ins, and records what was learned.

        `seen` are the objective's rows that the adapters were trained on.
        """
        learned = {"writer": self.learned_rows(seen)}
        if self.ancestor:
            network = self.objective.model
            network.load_state_dict(blended(network.state_dict(), self.ancestor.weights))
            learned["ancestors"] = np.flatnonzero(self.ancestor.is_taught)
        if self.labelled:
            self.labelled.save(folder)
            learned["discriminators"] = self.labelled.learned
        if self.critic:
            save_stand_ins(folder, StandInFinder(self._serving_scorer(), self.maker, self.critic.masked).find(split))
        chooser = self.critic.digest if self.critic and self.is_critics_choice else None
        write_json(folder / "selection.json", {"critic": chooser})
        save_learned(folder / Path(LEARNED).name, learned, split_size)

    def _serving_scorer(self) -> Scorer:
        """Returns a scorer on the serving runtime, which is several times as fast."""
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
    train, ends_in_marks = pool.texts, bool(dev_pool.end_marks(vocabulary))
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
    return Tuning(objective, maker, chosen, pool.labelled, critic, bool(chooser), warm[0] if warm else None)


def _labelled(texts: Texts, attributes: dict[str, list[str]]) -> list[TrainingSentence]:
    columns = [(attributes[name], texts.labels[name]) for name in sorted(attributes)]
    return [
        TrainingSentence(tokens, [values[column[row]] for values, column in columns if column[row] != NO_LABEL])
        for row, tokens in enumerate(texts.tokens)
    ]


def _best(texts: Texts, count: int, critic: Critic | None) -> Ints:
    order = by_sense(texts.tokens, count, critic) if critic else np.arange(len(texts.tokens))
    return order[first_rows(texts.take(order).labels, len(order), count)]
