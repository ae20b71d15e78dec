"""The training objective of the language models, which learn from every sentence, labelled or not."""

from dataclasses import dataclass

from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.scoring import outputs_of


@dataclass(frozen=True)
class LanguageObjective:
    model: LanguageModel | CandidateGenerator
    train: Sentences
    dev: Sentences

    def __len__(self) -> int:
        return len(self.train)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        batch = self.train.take(rows)
        return self.model(batch).sum(), int(self.model.predicted_tokens(batch).sum())

    def dev_loss(self) -> float:
        return float(outputs_of(self.model, self.dev).sum() / self.model.predicted_tokens(self.dev).sum())
