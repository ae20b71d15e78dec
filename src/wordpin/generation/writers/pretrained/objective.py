"""The adapters' training objective: the NLL of each sentence, given a prompt that is drawn anew in every epoch."""

import numpy as np
from torch import Tensor

from wordpin.corpus.encoded import Ints
from wordpin.generation.writers.pretrained.examples import Example, ExampleMaker, TrainingSentence
from wordpin.generation.writers.pretrained.network import AdapterNetwork
from wordpin.generation.writers.pretrained.scoring import Scorer, opening_tree


class AdapterObjective:
    def __init__(
        self,
        model: AdapterNetwork,
        maker: ExampleMaker,
        train: list[TrainingSentence],
        dev: list[TrainingSentence],
        seed: int,
    ) -> None:
        self.model, self.train, self._maker, self._seed = model, train, maker, seed
        self.scorer = Scorer(model, opening_tree(maker.subwords, model.format), model.format.read_at)
        self._dev = [maker.draw(sentence, np.random.default_rng([5, row])) for row, sentence in enumerate(dev)]

    def __len__(self) -> int:
        return len(self.train)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        return self._loss([self._example(row, epoch) for row in rows.tolist()])

    def dev_loss(self) -> float:
        loss, predictions = self._loss(self._dev)
        return loss.item() / predictions

    def _loss(self, examples: list[Example]) -> tuple[Tensor, int]:
        return self.scorer.nll(examples).sum(), sum(len(example.targets) for example in examples)

    def _example(self, row: int, epoch: int) -> Example:
        return self._maker.draw(self.train[row], np.random.default_rng([4, self._seed, epoch, row]))
