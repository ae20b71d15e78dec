"""Selects the few figures that `dvc metrics diff` and `dvc exp show` display. The full metrics have their own files."""

import hashlib
from statistics import fmean
from typing import Any

from wordpin.tables import Metrics

GENERATOR = {"writer": ["quality"], "generated": ["sense", "distinct_2", "long_copied_spans"]}


def generator_summary(metrics: Metrics) -> dict[str, Any]:
    own = {key: metrics[name][key] for name, keys in GENERATOR.items() for key in keys if key in metrics.get(name, {})}
    # A sentence that was asked for and did not come has not met its request either. Old files have no yield.
    written = [row for name, row in metrics.items() if name.startswith("generated")]
    own["constraints_met"] = round(fmean(row.get("yield", 1) * row.get("constraints_met", 0) for row in written), 4)
    labelled = {name.removeprefix("generated_"): row.get("label_accuracy") for name, row in metrics.items()}
    accuracies = {attribute: share for attribute, share in labelled.items() if share is not None}
    return own | ({"label_accuracy": accuracies} if accuracies else {})


def held_out_hash(texts: list[str]) -> dict[str, Any]:
    """Returns a hash of the held-out text, as a metric.

    A diff shows only what changed, so this key appears exactly when the other figures cannot be compared.
    """
    digest = hashlib.sha256("\n".join(texts).encode()).hexdigest()
    return {"not_comparable_if_changed": {"held_out_text": f"text-{digest[:8]}"}}


def summary_of(metrics: Metrics, key: str) -> dict[str, dict[str, float]]:
    """Picks the figure `key` for each of a study's models that has it."""
    return {key: {name: own[key] for name, own in metrics.items() if key in own}}
