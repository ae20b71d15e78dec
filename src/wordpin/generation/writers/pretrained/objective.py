"""The adapters' training objective: the NLL of each sentence, given a prompt that is drawn anew in every epoch."""

import numpy as np
from torch import Tensor

from wordpin.corpus.encoded import NO_LABEL, Ints
from wordpin.generation.writers.pretrained.examples import Example, ExampleMaker
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.scoring import Scorer, opening_tree
from wordpin.generation.writers.texts import Texts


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
