"""Prints the tables of docs/paper-scale.md, from the runs of paper.yaml in this folder."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.settings import VARIANTS
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json
from wordpin.studies.coupled.metrics import (
    ACCURACIES,
    NGRAM_SIZES,
    OVERLAPS,
    likelihood,
    mean_length,
    overlap,
    position_accuracy,
)
from wordpin.studies.coupled.overlap import NgramIndex
from wordpin.studies.coupled.positions import PositionPrior
from wordpin.studies.published import COUPLED
from wordpin.tables import Table, page

MAX_TOKENS = 50
PAPER = COUPLED["yelp"]
COUPLINGS = [("asyn", "sep"), ("hidden", "sep"), ("weighted", "sep"), ("pos_hidden", "pos"), ("pos_weighted", "pos")]
POSITIONS = [("pos", "sep"), ("pos_hidden", "hidden"), ("pos_weighted", "weighted")]
SPEEDS = ("yelp_plain", "yelp_adaptive", "yelp", "yelp_tuned")
OTHER_RUNS = [
    *((corpus, variant) for variant in ("sep", "pos_hidden") for corpus in ("yelp", "yelp_seed1", "yelp_seed2")),
    *((corpus, "pos_hidden") for corpus in ("yelp_glove", "books")),
]


def sampled(corpus: str, variant: str, name: str) -> pl.DataFrame:
    return pl.read_parquet(CorpusPaths(corpus).coupled_samples(variant).with_stem(name))


@cache
def references(corpus: str) -> tuple[PositionPrior, dict[int, NgramIndex]]:
    train, dev, test = (Sentences.load(CorpusPaths(corpus).encoded(split)) for split in SPLITS)
    words = len(Vocabulary.load(CorpusPaths(corpus).vocabulary))
    return PositionPrior(train, dev, words, MAX_TOKENS), {size: NgramIndex(test, size) for size in NGRAM_SIZES}


def likelihood_of(corpus: str, variant: str, against: str) -> dict[str, float]:
    scores, others = (sampled(corpus, name, "scores") for name in (variant, against))
    return likelihood(scores, others, references(corpus)[0] if VARIANTS[variant].positions else None)


@cache
def measured(corpus: str, variant: str) -> dict[str, float]:
    sentences = sampled(corpus, variant, "sentences")
    accuracy = position_accuracy(sentences) if VARIANTS[variant].positions else {}
    generated = accuracy | overlap(sentences, references(corpus)[1]) | mean_length(sentences)
    return likelihood_of(corpus, variant, variant) | generated


def cell(figures: Mapping[str, float], key: str, scale: float = 1, digits: int = 2, *, spread: bool = False) -> str:
    if key not in figures:
        return ""
    value = f"{figures[key] * scale:.{digits}f}"
    return f"{value} ±{(figures[f'{key}_high'] - figures[f'{key}_low']) * scale / 2:.{digits}f}" if spread else value


def beside_paper(
    title: str, columns: Mapping[str, str], scale: float = 1, digits: int = 2, *, spread: bool = False
) -> Table:
    def both(variant: str, key: str) -> str:
        ours = cell(measured("yelp", variant), key, scale, digits, spread=spread)
        return f"{ours} / {cell(PAPER[variant], key, scale, digits)}"

    variants = [variant for variant in VARIANTS if columns.keys() <= PAPER.get(variant, {}).keys()]
    return Table(title, ["", *columns.values()], [[name, *(both(name, key) for key in columns)] for name in variants])


def gains() -> Table:
    """The paper's are from its dev column, since its test figure for sep looks misprinted."""
    rows = []
    for variant, against in COUPLINGS + POSITIONS:
        ours = likelihood_of("yelp", variant, against)
        adjusted = cell(ours, "gain_adjusted", spread=True) if (variant, against) in POSITIONS else ""
        papers = PAPER[against]["nll_dev"] - PAPER[variant]["nll_dev"]
        rows.append([f"{variant} over {against}", cell(ours, "gain", spread=True), adjusted, f"{papers:.2f}"])
    return Table("Gains", ["nats a sentence", "gain", "adjusted", "paper, on dev"], rows)


def training_of(corpus: str, variant: str) -> dict[str, Any]:
    return read_json(CorpusPaths(corpus).timings / f"train_coupled.{variant}.json")["training"][f"coupled/{variant}"]


def other_runs() -> Table:
    def row(corpus: str, variant: str) -> list[str]:
        figures, training = measured(corpus, variant), training_of(corpus, variant)
        lowest = min((value for key, value in figures.items() if key in ACCURACIES), default=None)
        return [
            f"{corpus}, {variant}",
            *(cell(figures, key) for key in ("nll_test", "nll_test_adjusted", "ppl_test")),
            "" if lowest is None else f"{100 * lowest:.1f}",
            cell(figures, "overlap_4", 100, 1),
            f"{training['seconds'] / 60:.1f}",
        ]

    header = ["run", "NLL test", "adjusted", "PPL test", "lowest position accuracy", "4-gram", "minutes of training"]
    return Table("Other runs", header, [row(*run) for run in OTHER_RUNS])


def curves() -> Table:
    def points(corpus: str) -> Iterator[str]:
        checks = read_json(CorpusPaths(corpus).coupled_model("pos_hidden") / "history.json")["checks"]
        for check, seconds in zip(checks, training_of(corpus, "pos_hidden")["check_seconds"], strict=True):
            yield f"{math.exp(check['dev_loss']):.1f} at {seconds / 60:.1f}"

    def on_test(corpus: str) -> str:
        ours, plain = (measured(name, "pos_hidden")["ppl_test"] for name in (corpus, SPEEDS[0]))
        return f"{ours:.2f} ({ours / plain - 1:+.1%})"

    header = ["", "test", *(f"dev, {fifths / 5:.0%} through" for fifths in range(1, 6))]
    return Table("Perplexity", header, [[corpus, on_test(corpus), *points(corpus)] for corpus in SPEEDS])


def main() -> None:
    likelihoods = {**{f"nll_{split}": f"NLL {split}" for split in SPLITS}, "length": "length"}
    tables = [
        beside_paper("Tables 1 and 4", likelihoods),
        gains(),
        beside_paper("Table 2", ACCURACIES, 100, 1),
        beside_paper("Table 3", OVERLAPS, 100, 1, spread=True),
        other_runs(),
        curves(),
    ]
    print(page("Ours / the paper's", tables))


if __name__ == "__main__":
    main()
