"""metrics/<corpus>/generator.md: a run's figures for its generator, with examples."""

from wordpin.evaluation.generator_metrics import Samples
from wordpin.tables import Metrics, MetricTables, Table, page

SHOWN_WORDS, SHOWN_SENTENCES = 8, 2
SHARES = {"constraints_met": "constraints met", "copied": "training sentences", "distinct_2": "distinct bigrams"}


def generator_page(corpus: str, metrics: Metrics, sets: dict[str, Samples]) -> str:
    heading = (
        f"The generator for {corpus}\n\n"
        "Quality is the number of characters of held-out text that the writer encodes in one byte. "
        "It falls for a worse model. Brackets hold its 95% interval."
    )
    table = MetricTables(metrics)
    tables = [table("Quality", {"quality": "characters a byte"}), table("Sentences, %", SHARES, scale=100, digits=1)]
    for name, samples in sets.items():
        rows = [
            [word, ", ".join(sample["labels"].values()), sample["text"]]
            for word in list(dict.fromkeys(sample["word"] for sample in samples))[:SHOWN_WORDS]
            for sample in [sample for sample in samples if sample["word"] == word][:SHOWN_SENTENCES]
        ]
        # Real sentences stay out of a file that is committed: the corpus may be private.
        tables += [Table(f"Examples: {name}", ["word", "label", "sentence"], rows)] * (name != "real")
    return page(heading, tables)
