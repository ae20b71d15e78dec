"""Trains a discriminator on labelled documents, and calibrates it on single sentences, which it will judge.

A document's logits are the sum of its sentences' logits, divided by the square root of their number. So a neutral
sentence need not take its document's label. A labelled sentence is a document of one sentence.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences, ranges
from wordpin.errors import UserError
from wordpin.models.discriminator import Discriminator
from wordpin.models.packing import to_device
from wordpin.models.scoring import outputs_of

EVIDENT = 1.4  # a label is evident at this multiple of chance, which is 0.7 for two values


class LabelledDocuments:
    """Groups the sentences that have a label for one attribute into documents.

    It relies on a split storing each document's sentences next to each other.
    """

    def __init__(self, sentences: Sentences, attribute: str, limit: int | None = None) -> None:
        self._split, self._rows = sentences, np.flatnonzero(sentences.labels[attribute] != NO_LABEL)[:limit]
        if not len(self._rows):
            raise UserError(f"A split has no sentence labelled for {attribute}. Label more of the text.")
        self.sentence_labels = sentences.labels[attribute][self._rows]
        documents = sentences.documents[self._rows]
        changes = (documents[1:] != documents[:-1]) | (self.sentence_labels[1:] != self.sentence_labels[:-1])
        self.starts = np.flatnonzero(np.append(True, changes))
        self.sizes = np.diff(self.starts, append=len(documents))
        self.labels = self.sentence_labels[self.starts]

    @cached_property
    def sentences(self) -> Sentences:
        return self._split.take(self._rows)

    def sentences_of(self, documents: Ints) -> Sentences:
        """Returns the sentences of these documents, without copying the whole split."""
        return self._split.take(self._rows[ranges(self.starts[documents], self.sizes[documents])])

    def logits(self, model: Discriminator) -> tuple[Tensor, Tensor]:
        """Returns the logits of every sentence and those of every document, on the CPU."""
        logits = torch.from_numpy(outputs_of(model, self.sentences))
        return logits, document_logits(logits, self.sizes)


def document_logits(sentence_logits: Tensor, sizes: Ints) -> Tensor:
    """Pools runs of `sizes` sentences: [sentences, values] -> [documents, values]."""
    owners = to_device(np.repeat(np.arange(len(sizes)), sizes), sentence_logits.device)
    sums = sentence_logits.new_zeros(len(sizes), sentence_logits.shape[1]).index_add(0, owners, sentence_logits)
    return sums * to_device(sizes, sums.device)[:, None].rsqrt()


class DiscriminatorObjective:
    def __init__(self, model: Discriminator, train: LabelledDocuments, dev: LabelledDocuments) -> None:
        self.model, self._train, self._dev = model, train, dev

    def __len__(self) -> int:
        return len(self._train.labels)

    def loss(self, rows: Ints, epoch: int, progress: float) -> tuple[Tensor, int]:
        logits = document_logits(self.model(self._train.sentences_of(rows)), self._train.sizes[rows])
        return F.cross_entropy(logits, to_device(self._train.labels[rows], logits.device), reduction="sum"), len(rows)

    def dev_loss(self) -> float:
        """Returns the cross-entropy at the best temperature.

        Calibration will undo overconfidence, so overconfidence alone must not stop training early.
        """
        logits, labels = self._dev.logits(self.model)[1], torch.from_numpy(self._dev.labels)
        return min(F.cross_entropy(logits * scale, labels).item() for scale in np.geomspace(0.1, 2, 30))

    def calibrate(self) -> None:
        scale, shift = fit_calibration(self._dev.logits(self.model)[0], self._dev.sentence_labels)
        self.model.scale.copy_(scale)
        self.model.shift.copy_(shift)


def evident_labels(sentences: Sentences, discriminators: dict[str, Discriminator]) -> Sentences:
    """Relabels the sentences, so that each has only the labels that are evident from its own words.

    Most sentences of a positive review are neutral, and would teach a model that a label hardly matters. So a sentence
    keeps its label only if the discriminator confidently agrees. An unlabelled one gets any confident prediction.
    """
    labels = {}
    for attribute, model in discriminators.items():
        log_probs, given = model.log_probs_of(sentences), sentences.labels[attribute]
        predicted = log_probs.argmax(1)
        is_evident = (np.exp(log_probs.max(1)) > EVIDENT / log_probs.shape[1]) & (
            (given == predicted) | (given == NO_LABEL)
        )
        labels[attribute] = np.where(is_evident, predicted, NO_LABEL)
    return replace(sentences, labels=labels)


def fit_calibration(logits: Tensor, labels: Ints, shifts: bool = True) -> tuple[Tensor, Tensor]:
    """Fits Platt scaling, and returns the scale and the shift of the logits. Without `shifts`, the shift is 0.

    Every class has the same total weight, so that one threshold is fair to rare classes too. The targets are smoothed
    as Platt's are, which keeps the scale finite on separable data. The other classes share what the true one gives up,
    so that many classes do not flatten the probabilities.
    """
    values = logits.shape[1]
    counts = torch.from_numpy(np.bincount(labels, minlength=values)[labels])[:, None]
    evidence = counts.double() if shifts else torch.tensor(float(len(labels)))  # a lone scale rests on every class
    is_true, given_up = F.one_hot(torch.from_numpy(labels), values).bool(), 1 / (evidence + 2)
    targets = torch.where(is_true, 1 - given_up, given_up / (values - 1))
    scale, shift = torch.ones((), dtype=torch.float64), torch.zeros(values, dtype=torch.float64)
    fitted = [each.requires_grad_() for each in ([scale, shift] if shifts else [scale])]
    optimiser = torch.optim.LBFGS(fitted, max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = -(targets / counts * (logits * scale + shift).log_softmax(1)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    return scale.detach(), shift.detach()
