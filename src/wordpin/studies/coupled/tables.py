"""Formats our results as the Coupled-RNN paper's tables, numbered as in the paper."""

from typing import Any

import polars as pl

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.studies.coupled.metrics import ACCURACIES, OVERLAPS
from wordpin.tables import Marked, Metrics, MetricTables, Table

LIKELIHOOD_NOTE = (
    "How well each variant predicts a real sentence, given one of its words. NLL is the negative log-likelihood, and "
    "PPL the perplexity of a token; lower is better for both."
)
VARIANTS_NOTE = (
    "One GRU writes leftwards from the word and another rightwards. In sep they are independent, in asyn the second "
    "reads the first's words, and in hidden and weighted it is coupled to the first's last state or soft outputs. A "
    "variant with pos is also told the word's position."
)
GAINS_NOTE = (
    "A gain is the NLL that a variant saves against sep, so higher is better. Being told the position gives part of "
    "the sentence away, and the adjusted figures charge for that."
)
ACCURACY_NOTE = (
    "How often the word lands where it was asked for. A record pair of word and position was seen in training, and a "
    "random one need not have been. Greedy decoding takes the likeliest word at each step, and sampled draws one."
)
OVERLAP_NOTE = (
    "The share of the runs of n words around the given word that real test text has too. Higher is more natural."
)
LENGTH_NOTE = "The mean number of tokens in a generated sentence, for each way of decoding and for both."
EXAMPLES_NOTE = (
    "The first sentences that were generated, with the given word marked. These small models often write nonsense."
)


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
        metric_table("Table 1: nats a sentence, and perplexity", likelihood, f"{LIKELIHOOD_NOTE} {VARIANTS_NOTE}"),
        metric_table("Table 1, adjusted for the given position, with gains over sep", gains, GAINS_NOTE),
        metric_table("Table 2: position accuracy, %", ACCURACIES, ACCURACY_NOTE, scale=100, digits=1),
        metric_table(
            "Table 3: n-grams around the word that occur in test, %", OVERLAPS, OVERLAP_NOTE, scale=100, digits=1
        ),
        metric_table("Table 4: mean length", lengths, LENGTH_NOTE),
        Table("Table 5: examples by variant", ["variant", "sentence"], by_variant, note=EXAMPLES_NOTE),
        Table(
            "Table 7: examples of pos_hidden by position",
            ["word", "position", "sentence"],
            by_position,
            note=EXAMPLES_NOTE,
        ),
    ]


def _first_and_last(examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return examples[:1] + examples[1:][-1:]


def _marked(example: dict[str, Any]) -> Marked:
    return Marked(example["tokens"], [example["landed"]])
