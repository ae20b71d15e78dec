"""Computes the figures of the Coupled-RNN paper's Tables 1 to 4, from each variant's scores and sentences."""

import numpy as np
import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.evaluation.intervals import bootstrap_ratio, figures, wilson
from wordpin.models.settings import VARIANTS
from wordpin.studies.coupled.overlap import NgramIndex
from wordpin.studies.coupled.positions import PositionPrior

NGRAM_SIZES = (3, 4, 5, 6)
BASELINE = "sep"
CONDITIONS = [(pairs, decoding) for pairs in ("record", "random") for decoding in ("greedy", "sampled")]
# These map a metric's name to its column heading.
ACCURACIES = {f"position_accuracy_{pairs}_{decoding}": f"{pairs}, {decoding}" for pairs, decoding in CONDITIONS}
OVERLAPS = {f"overlap_{size}": f"{size}-gram" for size in NGRAM_SIZES}


def coupled_metrics(
    scores: dict[str, pl.DataFrame], samples: dict[str, pl.DataFrame], test: Sentences, prior: PositionPrior
) -> dict[str, dict[str, float]]:
    indexes = {size: NgramIndex(test, size) for size in NGRAM_SIZES}
    return {
        variant: {
            **likelihood(scores[variant], scores[BASELINE], prior if switches.positions else None),
            **(position_accuracy(samples[variant]) if switches.positions else {}),
            **overlap(samples[variant], indexes),
            **mean_length(samples[variant]),
        }
        for variant, switches in VARIANTS.items()
    }


def likelihood(scores: pl.DataFrame, baseline: pl.DataFrame, prior: PositionPrior | None) -> dict[str, float]:
    """Returns the NLL, the perplexity and the gain over the baseline, which is paired by sentence.

    Pass `prior` for a variant that was given the word's position. Its adjusted figures add the NLL of that position.
    """
    result: dict[str, float] = {}
    for split in ("train", "dev", "test"):
        rows = scores.filter(split=split)
        result |= figures(f"nll_{split}", bootstrap_ratio(rows["nll"].to_numpy(), None, rows["document"].to_numpy()))

    test = {column.name: column.to_numpy() for column in scores.filter(split="test")}
    nll, documents = test["nll"], test["document"]
    adjusted = nll + prior.nll(test["word"], test["position"]) if prior else nll
    baseline_nll = baseline.filter(split="test")["nll"].to_numpy()
    result |= figures("ppl_test", tuple(np.exp(bootstrap_ratio(nll, test["predicted"], documents))))
    for name, values in (
        ("nll_test_adjusted", adjusted),
        ("gain", baseline_nll - nll),
        ("gain_adjusted", baseline_nll - adjusted),
    ):
        result |= figures(name, bootstrap_ratio(values, None, documents))
    return result


def position_accuracy(samples: pl.DataFrame) -> dict[str, float]:
    """Returns how often the word landed on the requested position, under each condition."""
    result: dict[str, float] = {}
    for name, (pairs, decoding) in zip(ACCURACIES, CONDITIONS, strict=True):
        rows = samples.filter(pairs=pairs, decoding=decoding)
        result |= figures(name, wilson(int((rows["landed"] == rows["position"]).sum()), rows.height))
    return result


def overlap(samples: pl.DataFrame, indexes: dict[int, NgramIndex]) -> dict[str, float]:
    """Returns the share of the n-grams around the desired word that occur in the test split, for each n."""
    rows = samples.filter(pairs="record", decoding="sampled")
    sentences = Sentences.of(rows["tokens"].to_list())
    result: dict[str, float] = {}
    for size, index in indexes.items():
        result |= figures(f"overlap_{size}", bootstrap_ratio(*index.overlap(sentences, rows["landed"].to_numpy())))
    return result


def mean_length(samples: pl.DataFrame) -> dict[str, float]:
    rows = samples.filter(pairs="record").with_columns(length=pl.col("tokens").list.len())
    # The same pair is decoded both ways, so its two sentences are resampled together.
    pair = rows.select(pl.int_range(pl.len()).over("decoding")).to_series().to_numpy()
    result = figures("length", bootstrap_ratio(rows["length"].to_numpy(), None, pair))
    for decoding in ("greedy", "sampled"):
        result[f"length_{decoding}"] = round(float(rows.filter(decoding=decoding)["length"].to_numpy().mean()), 4)
    return result
