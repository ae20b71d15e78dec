"""The adapters' objective, and the sentences that it is trained on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from torch import Tensor

from wordpin.corpus.encoded import NO_LABEL, Ints
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.marks import END_MARKS
from wordpin.writers.pretrained.examples import Example, ExampleMaker
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.scoring import Scorer, opening_tree
from wordpin.writers.pretrained.selection import by_plainness


@dataclass(frozen=True)
class Texts:
    tokens: list[list[str]]  # with their case
    labels: dict[str, Ints]
    rows: Ints  # in the encoded split

    @classmethod
    def load(cls, paths: CorpusPaths, split: str, labels: dict[str, Ints], count: int) -> Self:
        """The first sentences of an encoded split, as they were written. Encoding drops a few, and keeps the order."""
        ids, table = (
            read_table(paths.encoded(split), ["id"])["id"][:count],
            read_table(paths.split(split), ["id", "cased"]),
        )
        rows = np.flatnonzero(np.isin(table["id"].to_numpy(), ids.to_numpy()))[:count]
        return cls([cased.split(" ") for cased in table["cased"].take(rows).to_pylist()], labels, np.arange(len(rows)))

    def take(self, rows: Ints) -> Self:
        labels = {name: column[rows] for name, column in self.labels.items()}
        return type(self)([self.tokens[row] for row in rows], labels, self.rows[rows])

    def plainest_first(self, vocabulary: Vocabulary, ends_in_marks: bool) -> Self:
        ordered = self.take(by_plainness(self.tokens, vocabulary))
        return replace(ordered, tokens=[_tidied(tokens, vocabulary, ends_in_marks) for tokens in ordered.tokens])


def _tidied(tokens: list[str], vocabulary: Vocabulary, ends_in_marks: bool) -> list[str]:
    """As the generator will print it: with capitals and a full stop."""
    first, *rest = map(vocabulary.usual_case, tokens) if all(map(str.islower, filter(str.isalpha, tokens))) else tokens
    if ends_in_marks and tokens[-1] not in END_MARKS:
        rest.append(".")
    return [first[0].title() + first[1:], *rest]


class AdapterObjective:
    def __init__(
        self,
        model: AdapterNetwork,
        maker: ExampleMaker,
        attributes: dict[str, list[str]],
        train: Texts,
        dev: Texts,
        seed: int,
    ) -> None:
        self.model, self._maker, self._seed = model, maker, seed
        self.scorer = Scorer(model, opening_tree(maker.subwords, model.format), model.format.read_at)
        self._attributes, self.train = attributes, train
        self._dev = [maker.draw(tokens, [], np.random.default_rng([5, row])) for row, tokens in enumerate(dev.tokens)]

    def __len__(self) -> int:
        return len(self.train.tokens)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        return self._loss([self._example(row, epoch) for row in rows.tolist()])

    def dev_loss(self) -> float:
        loss, predictions = self._loss(self._dev)
        return loss.item() / predictions

    def _loss(self, examples: list[Example]) -> tuple[Tensor, int]:
        return self.scorer.nll(examples).sum(), sum(len(example.targets) for example in examples)

    def _example(self, row: int, epoch: int) -> Example:
        values = ((name, column[row]) for name, column in sorted(self.train.labels.items()))
        labels = [self._attributes[name][value] for name, value in values if value != NO_LABEL]
        return self._maker.draw(self.train.tokens[row], labels, np.random.default_rng([4, self._seed, epoch, row]))
