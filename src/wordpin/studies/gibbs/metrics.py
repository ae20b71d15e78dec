"""Measures each sampler's sentences: BLEU (the Gibbs paper's Tables 7 and 8), labels, diversity and copying."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Sentences
from wordpin.evaluation.classifiers import naive_bayes_labels
from wordpin.evaluation.diversity import copied, distinct_share, self_bleu
from wordpin.evaluation.intervals import bootstrap_ratio, figures, wilson
from wordpin.studies.gibbs.bleu import ORDER, bleu_sums
from wordpin.studies.gibbs.samples import rows_with_labels

Labelled = dict[str, Any]  # tokens, labels


def sentence_metrics(
    generated: list[Labelled], splits: dict[str, Sentences], vocabulary_size: int, *, from_train: bool
) -> dict[str, float]:
    """Returns one sampler's metrics. Set `from_train` for real sentences, so that none is its own BLEU reference."""
    if not generated:
        return {}
    tokens, train = [sentence["tokens"] for sentence in generated], splits["train"]
    sentences = Sentences.of(tokens)
    agrees = np.ones(len(sentences), dtype=bool)
    by_attribute: dict[str, float] = {}
    for attribute in train.labels:
        wanted = [sentence["labels"][attribute] for sentence in generated]
        agrees &= (own := naive_bayes_labels(train, attribute, sentences, vocabulary_size) == wanted)
        by_attribute |= figures(f"outside_agreement_on_{attribute}", wilson(int(own.sum()), len(sentences)))
    return {
        **_bleu(generated, splits, from_train),
        **figures("outside_agreement", wilson(int(agrees.sum()), len(sentences))),
        **by_attribute,
        **figures("copied", wilson(int(copied(sentences, train).sum()), len(sentences))),
        **figures("self_bleu", bootstrap_ratio(self_bleu(tokens))),
        **{f"distinct_{size}": round(distinct_share(tokens, size), 4) for size in (1, 2, 3)},
        "length": round(float(sentences.lengths.mean()), 4),
    }


def _bleu(generated: list[Labelled], splits: dict[str, Sentences], from_train: bool) -> dict[str, float]:
    sums, counts = {}, {}
    for name, split in splits.items():
        sums[name], counts[name] = _against_same_labels(generated, split)
    if from_train:
        for row, sentence in enumerate(generated):
            if len(sentence["tokens"]) >= ORDER:
                itself = Sentences.of([sentence["tokens"]])
                sums["train"][row] -= bleu_sums(itself, itself)[0]
        counts["train"] -= 1

    result: dict[str, float] = {}
    for suffix, names in (("", list(splits)), ("_held_out", ["dev", "test"])):
        references = np.sum([counts[name] for name in names], axis=0)
        if (kept := references > 0).any():
            means = np.sum([sums[name] for name in names], axis=0)[kept].clip(0) / references[kept, None]
            result |= figures(f"bleu{suffix}", bootstrap_ratio(means[:, 0]), digits=7)
            result |= figures(f"bleu{suffix}_no_penalty", bootstrap_ratio(means[:, 1]), digits=7)
    return result


def _against_same_labels(generated: list[Labelled], split: Sentences) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns each sentence's summed BLEU against the split's sentences with its labels, and their number."""
    sums, counts = np.zeros((len(generated), 2)), np.zeros(len(generated))
    groups: dict[tuple[tuple[str, int], ...], list[int]] = {}
    for row, sentence in enumerate(generated):
        groups.setdefault(tuple(sentence["labels"].items()), []).append(row)
    for labels, rows in groups.items():
        references = split.take(rows_with_labels(split, dict(labels)))
        sums[rows] = bleu_sums(Sentences.of([generated[row]["tokens"] for row in rows]), references)
        counts[rows] = len(references)
    return sums, counts
