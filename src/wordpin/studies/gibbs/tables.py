"""Formats our results as the Gibbs paper's tables, numbered as in the paper, and as the data for its plots."""

from collections import Counter
from typing import Any

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.tables import Metrics, MetricTables, Table

EXAMPLES_FOR_LABELS = 3
PERPLEXITY_NOTE = (
    "How well the sampler's parts predict real text; lower is better. lm is a language model, conditional_lm one that "
    "is told the labels, and candidates the model that proposes a word from both sides of it."
)
ACCURACY_NOTE = (
    "How often each discriminator gives a real document or sentence its label. The calibration error is the gap "
    "between its confidence and its accuracy."
)
METHODS_NOTE = (
    "The first sentences of each method. gibbs resamples one word at a time from the likeliest candidates, and "
    "gibbs_exact from all. beam searches conditional_lm, and beam_same_length does so at Gibbs's length. rejection "
    "samples from lm until the discriminators accept, and random is real training sentences."
)
LENGTH_NOTE = "The sampler can be asked for any length. These are its sentences for each."
BLEU_NOTE = (
    "The mean overlap of a sentence with each real one that has its labels, from train or held out, with and without "
    "the penalty for being short. Higher is nearer to real text, but stock phrases score well."
)
VALID_NOTE = (
    "The share of samples in which the discriminators see the requested labels. They also steer the sampler, so naive "
    "Bayes, which does not, gives a second opinion. A log-likelihood nearer to 0 is more fluent."
)
VARIETY_NOTE = (
    "distinct_n is the share of runs of n words that are different, and self_bleu the sentences' likeness to each "
    "other. copied is the share that are training sentences, and length is in tokens."
)
COST_NOTE = "The work that each method did for its sentences. A GRU step reads or writes one word."


def gibbs_tables(
    metrics: Metrics,
    samples: dict[str, Any],
    vocabulary: Vocabulary,
    attributes: dict[str, list[str]],
    published: Metrics,
    departure: str = "",
) -> list[Table]:
    """`departure` says how the sampler differed from the paper's."""

    def cells(sentence: dict[str, Any]) -> list[str]:
        labels = ", ".join(attributes[attribute][value] for attribute, value in sentence["labels"].items())
        return [labels, " ".join(vocabulary.decode(sentence["tokens"]))]

    by_label, shown = [], Counter[tuple[str, str]]()
    for method, result in samples["methods"].items():
        for labels, text in map(cells, result["sentences"] if method != "random" else []):
            shown[labels, method] += 1
            if shown[labels, method] <= EXAMPLES_FOR_LABELS:
                by_label.append([labels, method, text])
    by_length = [[len(sentence["tokens"]), *cells(sentence)] for sentence in samples["by_length"]]

    perplexity = {"ppl_test": "perplexity", "pseudo_ppl_test": "pseudo-perplexity"}
    accuracy = {"accuracy": "documents", "sentence_accuracy": "sentences", "calibration_error": "calibration error"}
    bleu = {
        "bleu": "with penalty",
        "bleu_no_penalty": "without",
        "bleu_held_out": "held-out, with penalty",
        "bleu_held_out_no_penalty": "held-out, without",
    }
    valid = {
        "valid_ratio": "valid ratio",
        "outside_agreement": "naive Bayes agrees",
        **{f"outside_agreement_on_{name}": f"on {name}" for name in attributes if len(attributes) > 1},
        "log_likelihood_per_word": "log-likelihood a word",
    }
    variety = {name: name for name in ("distinct_1", "distinct_2", "distinct_3", "self_bleu", "copied", "length")}
    cost = {"samples": "samples", "model_calls": "GRU steps", "shortfall": "sentences not found"}
    metric_table = MetricTables(samples["components"] | metrics, published)
    return [
        metric_table("Table 2: perplexity on test", perplexity, PERPLEXITY_NOTE, digits=1),
        metric_table("Table 3: accuracy on test", accuracy, ACCURACY_NOTE, digits=3),
        Table(
            "Tables 4 and 5: examples by label",
            ["labels", "method", "sentence"],
            sorted(by_label, key=lambda r: r[0]),
            note=METHODS_NOTE,
        ),
        Table("Table 6: examples of gibbs by length", ["length", "labels", "sentence"], by_length, note=LENGTH_NOTE),
        metric_table("Tables 7 and 8: BLEU x 1000", bleu, BLEU_NOTE, scale=1000, digits=3),
        metric_table("Table 9: valid ratio", valid, f"{VALID_NOTE} {departure}".strip(), digits=3),
        metric_table("Variety", variety, VARIETY_NOTE),
        metric_table("Cost", cost, COST_NOTE, digits=0),
    ]


def valid_ratio_by_sweep(methods: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the data for the paper's Figure 2. A method without sweeps is drawn as a horizontal line."""
    sweeps = len(methods["gibbs"]["valid_by_sweep"])
    return [
        {"series": name, "sweep": sweep, "valid_ratio": round(ratio, 4)}
        for name, result in methods.items()
        if not name.startswith("beam")
        for sweep, ratio in enumerate(result.get("valid_by_sweep", [result["metrics"]["valid_ratio"]] * sweeps), 1)
    ]


def log_likelihood_shares(methods: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the data for the paper's Figures 3 and 4, which are histograms of the log-likelihood per word."""
    return [
        {"series": name, "log_likelihood_per_word": round(centre, 2), "share": round(share, 4)}
        for name, result in methods.items()
        for centre, share in result.get("log_likelihoods", [])
    ]
