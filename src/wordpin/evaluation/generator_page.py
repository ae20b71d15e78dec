"""Renders metrics/<corpus>/generator.md, which shows a generator's figures with example sentences."""

from wordpin.evaluation.generator_metrics import Samples
from wordpin.evaluation.label_judge import ByValue, value_table
from wordpin.tables import Metrics, Table, page, with_interval

SHOWN_WORDS, SHOWN_SENTENCES = 8, 2
SHARES = {
    "yield": "yield",
    "constraints_met": "constraints met",
    "sense": "sense",
    "label_accuracy": "label right",
    "real_label_accuracy": "of real text",
    "copied": "training sentences",
    "long_copied_spans": "long copied spans",
    "distinct_2": "distinct word pairs",
}
QUALITY_NOTE = (
    "The characters of held-out text that a model encodes in one byte. A model that predicts the corpus better needs "
    "fewer bytes, so higher is better. It does not measure sense. Brackets hold the 95% interval."
)
SHARES_NOTE = (
    "The row real has held-out sentences, as the reference. Yield is the share of the sentences that were asked for "
    "that came. A long copied span is 7 tokens in a "
    "row from the train split. Fewer distinct word pairs than real text has means more stock phrases. Sense is the "
    "critic's mean estimate. It only shows a change, since the same critic chose the written sentences. A label is "
    "right if a classifier of word counts, which had no part in the writing, reads it so. The rows named "
    "generated are written sentences, without a label or with a value of the attribute that follows."
)
YIELD_NOTE = "Yield is the share of the sentences that were asked for that came. labels.json has every value."


def figure_tables(metrics: Metrics, reference: str) -> list[Table]:
    """Returns the tables of quality and of sentence figures. `reference` names the baseline for quality."""
    own = metrics.get("writer", {})  # earlier releases measured less
    models = {"this writer": "quality", reference: "reference_quality"}
    quality = [
        [name, with_interval(own, key) or "not measured by that release", own.get("sentences", "not recorded")]
        for name, key in models.items()
        if reference  # a writer that cannot score text has no reference
    ]
    shares = [
        [name, *(with_interval(row, key, scale=100, digits=1) for key in SHARES), row["sentences"]]
        for name, row in metrics.items()
        if name != "writer"
    ]
    tables = [
        Table("Quality", ["", "characters a byte", "sample size"], quality, note=QUALITY_NOTE),
        Table("Sentences, %", ["", *SHARES.values(), "sample size"], shares, note=SHARES_NOTE),
    ]
    return [table for table in tables if table.rows]


def generator_page(
    corpus: str, metrics: Metrics, by_value: dict[str, ByValue], sets: dict[str, Samples], reference: str
) -> str:
    tables = figure_tables(metrics, reference)
    tables += [value_table(attribute, scores, YIELD_NOTE) for attribute, scores in by_value.items()]
    for name, samples in sets.items():
        rows = [
            [word, ", ".join(sample["labels"].values()), sample["text"]]
            for word in list(dict.fromkeys(sample["word"] for sample in samples))[:SHOWN_WORDS]
            for sample in [sample for sample in samples if sample["word"] == word][:SHOWN_SENTENCES]
        ]
        # Real sentences stay out of a file that is committed: the corpus may be private.
        if name != "real":
            tables.append(Table(f"Examples: {name}", ["word", "label", "sentence"], rows))
    return page(f"The generator for {corpus}", tables)
