"""Renders a data set's card, README.md. Its YAML header tells Hugging Face's `datasets` where the rows are."""

from collections.abc import Iterator
from typing import Any

from wordpin.evaluation.label_judge import mean_scores, value_table
from wordpin.generation.origin import writer_facts
from wordpin.lineage.manifest import Manifest
from wordpin.tables import Table, page, with_interval

ROWS, FIGURES = "train.parquet", "figures.json"
HEADER = f"""---
tags: [synthetic]
configs:
- config_name: default
  data_files: {ROWS}
---
"""
INTRODUCTION = (
    "A model wrote these sentences, and a model checked their labels. No person has read them. They can be wrongly "
    "labelled, ungrammatical, untrue or offensive, and can repeat phrases and names from the corpus. Beside each "
    "figure stands that of real sentences of the same lengths, from the corpus's test split."
)
VARIETY_NOTE = (
    "Fewer distinct words or word pairs than real text has means more stock phrases. A long copied span is 7 tokens in "
    "a row from the train split."
)
TOKENS_NOTE = (
    "Each token has the share of that label's sentences that hold it, and then the share of the others. One that is "
    "far more telling here than in real text is a shortcut, which a classifier will learn."
)
USEFULNESS_NOTE = (
    "Logistic regression on {features}, trained on real sentences of train and dev, and tested on {test}. "
    "Accuracy is balanced: every label counts alike. Brackets hold the 95% interval. A row is a fair test only if the "
    "generator could see no further labels. Otherwise the gain may be those labels' work, and not the writer's. Beside "
    "the rows' gain stand two rivals that cost nothing: as many copies of the real sentences, and other real text that "
    "the classifier has labelled itself."
)
YIELD_NOTE = "Yield is the share of a value's requests that gave a row. figures.json has every value."
SIDES = {"written": "this data set", "real": "real"}

Figures = dict[str, Any]


def card(manifest: Manifest, total: int, figures: Figures) -> str:
    """Returns the card's Markdown for a data set of `total` rows."""
    tables = [_summary(manifest, total, figures), _variety(figures)]
    if "attribute" in figures:
        tables.append(value_table(figures["attribute"], figures["values"], YIELD_NOTE))
        tables += [_balance(figures), _tokens(figures), _usefulness(figures)]
    return HEADER + page(f"Synthetic sentences like {manifest.corpus}\n\n{INTRODUCTION}", tables)


def summary(figures: Figures) -> Iterator[tuple[str, float]]:
    """Yields the names and values of the few figures that go to `dvc metrics` and MLflow."""
    yield from ((key, figures["variety"]["written"][key]) for key in ("distinct_2", "long_copied_spans"))
    if "attribute" not in figures:
        return
    yield "contrasted", figures["contrast"]["contrasted"]
    yield "label_accuracy", mean_scores(figures["values"])["label_accuracy"]
    for side, name in {"written": "negation_gap", "real": "real_negation_gap"}.items() if figures["is_english"] else ():
        shares = [own["negated"] for own in figures["balance"][side].values()]
        yield name, round(max(shares) - min(shares), 4)
    # If the generator saw more labels than the classifier, the gain may be leakage. Only the card shows such a gain,
    # with that warning.
    yield from (("gain", row["gain"]) for row in figures["usefulness"] if not row["further_labels_seen"])


def _summary(manifest: Manifest, total: int, figures: Figures) -> Table:
    measured = f"; the figures are of the first {figures['rows']:,}" if figures["rows"] < total else ""
    facts = {
        "Rows": f"{total:,}{measured}",
        "Written by": ", ".join(figures["models"]),
        "Generator": manifest.digest,
        **writer_facts(manifest),
    }
    return Table("Summary", ["", ""], list(facts.items()))


def _variety(figures: Figures) -> Table:
    shares = {
        "distinct_1": "distinct words",
        "distinct_2": "distinct word pairs",
        "long_copied_spans": "long copied spans",
    }
    rows = [
        [SIDES[side], own["length"], *(f"{own[key]:.1%}" for key in shares), own["sentences"]]
        for side, own in figures["variety"].items()
    ]
    return Table("Variety and copying", ["", "tokens", *shares.values(), "sample size"], rows, note=VARIETY_NOTE)


def _balance(figures: Figures) -> Table:
    names = {"share": "share"} | ({"negated": "with a negation"} if figures["is_english"] else {})
    columns = [(side, key) for key in names for side in SIDES]
    rows = [
        [value, *(f"{figures['balance'][side][value][key]:.1%}" for side, key in columns)]
        for value in figures["balance"]["written"]
    ]
    note = "Of {words:,} pinned words, {contrasted:.0%} come under several labels.".format(**figures["contrast"])
    header = [figures["attribute"], *(f"{names[key]}: {SIDES[side]}" for side, key in columns)]
    return Table("Labels", header, rows, note=note)


def _tokens(figures: Figures) -> Table:
    def listed(tokens: list[dict[str, Any]]) -> str:
        return ", ".join(f"{each['token']} ({each['share']:.0%}, {each['share_elsewhere']:.0%})" for each in tokens)

    predictive = figures["telling_tokens"]
    rows = [[value, *(listed(predictive[side][value]) for side in SIDES)] for value in predictive["written"]]
    return Table("Tokens that best predict each label", [figures["attribute"], *SIDES.values()], rows, note=TOKENS_NOTE)


def _usefulness(figures: Figures) -> Table:
    header = ["real sentences", "rows added", "accuracy without", "with", "gain, in points", "from copies"]
    header += ["from self-labelled text", "fair test", "tested on"]
    rows = [
        [
            f"{row['real_sentences']:,}",
            f"{row['added']:,}",
            f"{row['without']:.1%}",
            f"{row['with']:.1%}",
            *(with_interval(row, key, scale=100, digits=1) for key in ("gain", "copies_gain", "self_labelled_gain")),
            f"no: {row['further_labels_seen']:,} further labels" if row["further_labels_seen"] else "yes",
            f"{row['tested']:,}",
        ]
        for row in figures["usefulness"]
    ]
    features = "a sentence embedding" if figures["embedding"] else "TF-IDF of words and word pairs"
    test = "the corpus's own test set" if figures["has_own_test"] else "the test split"
    note = (
        USEFULNESS_NOTE.format(features=features, test=test)
        if rows
        else "Not measured: too few real sentences have each label."
    )
    return Table("Does it help a classifier?", header, rows, note=note)
