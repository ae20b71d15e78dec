"""Formats our results as the Coupled-RNN paper's tables, numbered as in the paper."""

from typing import Any

import polars as pl

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.studies.coupled.metrics import ACCURACIES, OVERLAPS
from wordpin.tables import Marked, Metrics, MetricTables, Table


def examples_of(samples: dict[str, pl.DataFrame], vocabulary: Vocabulary) -> list[dict[str, Any]]:
    return [
        {
            "variant": variant,
            "word": vocabulary.words[row["word"]],
            "position": row["position"],
            "landed": row["landed"],
            "tokens": vocabulary.decode(row["tokens"]),
        }
        for variant, rows in samples.items()
        for row in rows.filter(pairs="example").iter_rows(named=True)
    ]


def coupled_tables(metrics: Metrics, examples: list[dict[str, Any]], published: Metrics) -> list[Table]:
    likelihood = {
        "nll_train": "NLL train",
        "nll_dev": "NLL dev",
        "nll_test": "NLL test",
        "ppl_test": "PPL test",
    }
    gains = {"nll_test_adjusted": "adjusted NLL test", "gain": "gain", "gain_adjusted": "adjusted gain"}
    lengths = {"length": "both", "length_greedy": "greedy", "length_sampled": "sampled"}
    first_word = [example for example in examples if example["word"] == examples[0]["word"]]
    by_variant = [
        [variant, _marked(example)]
        for variant in metrics
        for example in _first_and_last([e for e in first_word if e["variant"] == variant])
    ]
    by_position = [[e["word"], e["position"], _marked(e)] for e in examples if e["variant"] == "pos_hidden"]
    metric_table = MetricTables(metrics, published)
    return [
        metric_table("Table 1: nats a sentence, and perplexity", likelihood),
        metric_table("Table 1, adjusted for the given position, with gains over sep", gains),
        metric_table("Table 2: position accuracy, %", ACCURACIES, scale=100, digits=1),
        metric_table("Table 3: n-grams around the word that occur in test, %", OVERLAPS, scale=100, digits=1),
        metric_table("Table 4: mean length", lengths),
        Table("Table 5: examples by variant", ["variant", "sentence"], by_variant),
        Table("Table 7: examples of pos_hidden by position", ["word", "position", "sentence"], by_position),
    ]


def _first_and_last(examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return examples[:1] + examples[1:][-1:]


def _marked(example: dict[str, Any]) -> Marked:
    return Marked(example["tokens"], [example["landed"]])
