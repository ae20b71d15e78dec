"""Computes a generator's metrics. They are measured from the sentences themselves, not taken from the writer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.spans import TextIndex
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.diversity import LONG_SPAN, copied, copied_span_lengths, distinct_share
from wordpin.evaluation.intervals import bootstrap, bootstrap_ratio, figures, wilson
from wordpin.generation.writers.base import Writer
from wordpin.text.spelling import fold

QUALITY_SENTENCES = 300
Samples = list[dict[str, Any]]


def set_metrics(samples: Samples, index: TextIndex, vocabulary: Vocabulary) -> dict[str, float]:
    """Returns one set of sentences' mean figures for constraints, copying, length, diversity and sense."""
    if not samples:
        return {"sentences": 0}
    tokens = [sample["tokens"] for sample in samples]
    sentences = Sentences.of(list(map(vocabulary.encode, tokens)))
    spans = copied_span_lengths(sentences, index)
    means: dict[str, Any] = {
        "constraints_met": [sample["constraints_met"] for sample in samples],
        "copied": copied(sentences, index.train),
        "longest_copied_span": spans,
        "long_copied_spans": spans >= LONG_SPAN,
        "length": sentences.lengths,
        "word_first": [sample["tokens"][0] == sample["word"] for sample in samples],
        "word_last": [sample["word"] in sample["tokens"][-2:] for sample in samples],
        **{f"distinct_{size}": distinct_share(tokens, size) for size in (1, 2, 3)},
    }
    if "sense" in samples[0]:
        means["sense"] = [sample["sense"] for sample in samples]
    return {"sentences": len(samples)} | {name: round(float(np.mean(values)), 4) for name, values in means.items()}


def quality(writer: Writer, held_out: list[str]) -> dict[str, float]:
    """Measures compression: the characters of held-out text that the writer encodes in one byte. Higher is better.

    It is comparable between writers and vocabularies. Ranking and a low temperature cannot raise it.
    """
    characters = np.array([len(text) + 1 for text in held_out])
    own = bootstrap_ratio(characters, writer.bits(held_out) / 8)
    reference = bootstrap_ratio(characters, writer.reference_bits(held_out) / 8)
    return {
        **figures("quality", own, digits=3),
        **figures("reference_quality", reference, digits=3),
        "sentences": len(held_out),
    }


def median_perplexity(samples: Samples, fluency: Callable[[list[str]], NDArray[np.float64]]) -> dict[str, float]:
    """Returns the median perplexity. The bootstrap resamples words, since one word's sentences are correlated."""
    perplexities = np.exp(-fluency([sample["text"] for sample in samples]))
    words = np.array([sample["word"] for sample in samples])
    groups = [perplexities[words == word] for word in np.unique(words)]
    median = bootstrap(lambda rows: float(np.median(np.concatenate([groups[row] for row in rows]))), len(groups))
    return figures("median_ppl", median, digits=1)


def agreement(samples: Samples, attribute: str, classify: Callable[[list[str]], list[str]]) -> dict[str, float]:
    """Returns the share of the sentences to which `classify` gives the label that was asked for."""
    found = classify([sample["text"] for sample in samples])
    agreed = sum(fold(sample["labels"][attribute]) == fold(label) for sample, label in zip(samples, found, strict=True))
    return figures("classifier_agrees", wilson(agreed, len(samples)))
