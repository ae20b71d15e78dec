"""Trains the label classifier of the pretrained and endpoint writers, and finds the sentences that show their labels.

Most sentences of a positive review are neutral, and would teach a writer that a label hardly matters. So a sentence
keeps its label only where the classifier finds it *evident*. An unlabelled one gets any evident label.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.console import progress_bar
from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences
from wordpin.corpus.label_words import save_inferred
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.texts import Texts
from wordpin.inference.critic.critic import Critic
from wordpin.inference.hub.files import ModelFiles, licence_of
from wordpin.inference.labels.classifier import ALONE, WITH_CRITIC, LabelClassifier, probabilities_of, states_of
from wordpin.inference.labels.embedding import Embedding
from wordpin.inference.labels.fitting import Examples, Fitted, fit, folds_of
from wordpin.models.training.label_scores import label_scores, require_above_chance
from wordpin.paths import CorpusPaths
from wordpin.text.detokenise import detokenise

# Unless the settings give a number, the classifier reads so many sentences for each value, within these limits.
FOR_EACH_VALUE, FEWEST_READ, MOST_READ = 100, 4000, 20_000
HIGHEST_THRESHOLD = 0.8
LEAST_LIFT = 1.1  # no label is evident below this multiple of chance
LEAST_EVIDENT = 15  # a value with fewer evident sentences, such as three stars of five, keeps its given labels too
READ_TOGETHER = 480


class Labelling(NamedTuple):
    """How a classifier is to be trained."""

    attributes: dict[str, list[str]]
    embedding: ModelFiles
    sentences: int | None
    min_gain: float  # see `require_above_chance`
    critic: Critic | None
    device: torch.device

    @property
    def size(self) -> int:
        """The number of sentences that the classifier reads."""
        values = sum(map(len, self.attributes.values()))
        return self.sentences or min(max(FOR_EACH_VALUE * values, FEWEST_READ), MOST_READ)


@dataclass(frozen=True)
class Labelled:
    """A trained classifier, with what it made of the sentences that it read."""

    classifier: LabelClassifier
    evident: dict[str, Ints]  # the labels of the texts that it was given
    learned: Ints  # the rows of the encoded train split that it was trained on
    inferred: dict[str, tuple[Ints, Ints]]  # the unlabelled rows that got a label, and those labels

    def save(self, folder: Path) -> None:
        self.classifier.save(folder)
        save_inferred(folder, self.inferred)


def plainest_with_labels(
    paths: CorpusPaths, train: Sentences, rows: Ints, labelling: Labelling | None
) -> tuple[Texts, Labelled | None]:
    """Returns these rows of the train split, plainest first, with only their evident labels, and the classifier.

    Rows from anywhere in the split are added, so that the classifier has enough of each value.
    """
    vocabulary = Vocabulary.load(paths.vocabulary)
    if labelling:
        more = [balanced_rows(column, labelling.size) for column in train.labels.values()]
        rows = np.unique(np.concatenate([rows, np.arange(len(train))[: labelling.size], *more]))
    pool = train.take(rows)
    texts = Texts.load(paths, "train", pool.labels, rows).plainest_first(vocabulary, bool(pool.end_marks(vocabulary)))
    if not labelling:
        return texts, None
    labelled = _trained(texts, train.documents, labelling)
    return replace(texts, labels=labelled.evident), labelled


def _trained(texts: Texts, documents: NDArray[np.uint64], settings: Labelling) -> Labelled:
    """Trains the classifier on the first of `texts`. `documents` has the document of each row of the split."""
    read, critic = _rows_to_read(texts.labels, settings.size), settings.critic
    embedding = Embedding(settings.embedding, settings.device)
    features = _features([detokenise(texts.tokens[row]) for row in read], embedding, critic)
    layers, scores, evident, inferred = dict[str, Tensor](), dict[str, Any](), {}, {}
    for name, values in settings.attributes.items():
        given = texts.labels[name][read]
        is_given = given != NO_LABEL
        # A value's name is an example of it too, which helps most when there are only a few others.
        names = _features([value.replace("_", " ") for value in values], embedding, critic)
        embeddings, *states = (torch.cat([own[is_given], more]) for own, more in zip(features, names, strict=True))
        labels = np.append(given[is_given], np.arange(len(values)))
        folds = np.append(folds_of(given[is_given], documents[texts.rows[read][is_given]]), [-1] * len(values))
        fitted = fit(Examples(embeddings, None, labels, folds), len(values))
        layers[f"{ALONE}/{name}"] = fitted.layer
        if states:
            fitted = fit(Examples(embeddings, states[0], labels, folds), len(values))
            layers[f"{WITH_CRITIC}/{name}"] = fitted.layer
        found, scores[name] = _evident(fitted, torch.cat(features, dim=1), given, values)
        require_above_chance(name, scores[name], settings.min_gain)
        evident[name] = np.full(len(texts.rows), NO_LABEL)
        evident[name][read] = found
        is_inferred = ~is_given & (found != NO_LABEL)
        inferred[name] = texts.rows[read][is_inferred], found[is_inferred]
    record = settings.embedding.record | {"licence": licence_of(settings.embedding)}
    classifier = LabelClassifier(
        layers, {"embedding": record, "attributes": scores}, settings.embedding, settings.device
    )
    has_label = np.any([column[read] != NO_LABEL for column in texts.labels.values()], axis=0)
    return Labelled(classifier, evident, texts.rows[read][has_label], inferred)


def _evident(fitted: Fitted, features: Tensor, given: Ints, values: list[str]) -> tuple[Ints, dict[str, Any]]:
    """Returns each sentence's evident label, and the classifier's scores with the threshold for being evident.

    That is the median probability of the real sentences that it reads rightly, so it suits easy and hard labels alike.
    """
    is_given, probabilities = given != NO_LABEL, probabilities_of(fitted.layer, features).numpy()
    probabilities[is_given] = fitted.held_out[: is_given.sum()].numpy()
    predicted, confidence = probabilities.argmax(1), probabilities.max(1)
    threshold = round(min(float(np.median(confidence[predicted == given].tolist() or [0])), HIGHEST_THRESHOLD), 2)
    is_evident = (confidence >= max(threshold, LEAST_LIFT / len(values))) & ((predicted == given) | ~is_given)
    scores = label_scores(given[is_given], predicted[is_given], values) | {"threshold": threshold}
    is_scarce = np.bincount(predicted[is_evident], minlength=len(values)) < LEAST_EVIDENT
    return np.select([is_evident, is_given & is_scarce[given]], [predicted, given], NO_LABEL), scores


def balanced_rows(labels: Ints, count: int) -> Ints:
    """Returns `count` of the first rows, with equally many of each value, unless a value has too few.

    Rows may be sorted by plainness. So all values are sampled from one range, or plainness would be a shortcut.
    """
    by_value = [np.flatnonzero(labels == value) for value in np.unique(labels[labels != NO_LABEL])]
    rows, turns = np.concatenate(by_value), np.concatenate([np.arange(len(own)) for own in by_value])
    first = rows[np.argsort(turns, kind="stable")[: max(count, len(by_value))]]
    parts = ((own[own <= first.max()], np.isin(own, first).sum()) for own in by_value)
    return np.concatenate([own[np.linspace(0, len(own) - 1, size).round().astype(int)] for own, size in parts])


def _rows_to_read(labels: dict[str, Ints], count: int) -> Ints:
    """Returns `count` of the first rows, spread evenly over the values. If labels run out, unlabelled rows follow."""
    rows = np.unique(np.concatenate([balanced_rows(column, count) for column in labels.values()]))
    if len(rows) > count:
        rows = np.unique(np.concatenate([balanced_rows(column, count // len(labels)) for column in labels.values()]))
    others = np.setdiff1d(np.arange(len(next(iter(labels.values())))), rows)
    return np.union1d(rows, others[: max(count - len(rows), 0)])


def _features(texts: list[str], embedding: Embedding, critic: Critic | None) -> list[Tensor]:
    """Returns the texts' embeddings and, with a critic, its states."""
    parts = []
    with progress_bar(shown=len(texts) > READ_TOGETHER) as bar:
        for first in bar.track(range(0, len(texts), READ_TOGETHER), description="reading labelled sentences"):
            own = texts[first : first + READ_TOGETHER]
            parts.append([embedding.of(own), *([states_of(critic.read(own))] if critic else [])])
    return [torch.cat(column) for column in zip(*parts, strict=True)]
