"""Prints the tables of docs/papers/coupled-rnn.md, from the runs of paper.yaml in this folder."""

import sys
from collections.abc import Mapping
from functools import cache

import polars as pl

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.settings import SPLITS
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.models.settings import VARIANTS
from wordpin.paths import CorpusPaths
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
COUPLINGS = [("asyn", "sep"), ("hidden", "sep"), ("weighted", "sep"), ("pos_hidden", "pos"), ("pos_weighted", "pos")]
COUPLINGS += [("asyn", "hidden")]
POSITIONS = [("pos", "sep"), ("pos_hidden", "hidden"), ("pos_weighted", "weighted")]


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
    corpus: str, title: str, columns: Mapping[str, str], scale: float = 1, digits: int = 2, *, spread: bool = False
) -> Table:
    def both(variant: str, key: str) -> str:
        ours = cell(measured(corpus, variant), key, scale, digits, spread=spread)
        return f"{ours} / {cell(COUPLED[corpus][variant], key, scale, digits)}"

    variants = [variant for variant in VARIANTS if columns.keys() <= COUPLED[corpus][variant].keys()]
    return Table(title, ["", *columns.values()], [[name, *(both(name, key) for key in columns)] for name in variants])


def gains(corpus: str) -> Table:
    """The paper's are from its dev column, since its Yelp test figure for sep looks misprinted."""
    rows = []
    for variant, against in COUPLINGS + POSITIONS:
        ours = likelihood_of(corpus, variant, against)
        adjusted = cell(ours, "gain_adjusted", spread=True) if (variant, against) in POSITIONS else ""
        papers = COUPLED[corpus][against]["nll_dev"] - COUPLED[corpus][variant]["nll_dev"]
        rows.append([f"{variant} over {against}", cell(ours, "gain", spread=True), adjusted, f"{papers:.2f}"])
    return Table("Gains", ["nats a sentence", "gain", "adjusted", "paper, on dev"], rows)


def main() -> None:
    likelihoods = {**{f"nll_{split}": f"NLL {split}" for split in SPLITS}, "length": "length"}
    for corpus in sys.argv[1:] or ("books", "yelp"):
        tables = [
            beside_paper(corpus, "Tables 1 and 4", likelihoods),
            gains(corpus),
            beside_paper(corpus, "Table 2", ACCURACIES, 100, 1),
            beside_paper(corpus, "Table 3", OVERLAPS, 100, 1, spread=True),
        ]
        print(page(f"{corpus}: ours / the paper's", tables))


if __name__ == "__main__":
    main()
