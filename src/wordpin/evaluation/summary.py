"""The few figures that `dvc metrics diff` and `dvc exp show` display. The full files lie beside them."""

from wordpin.tables import Metrics

GENERATOR = {"writer": ["quality"], "generated": ["constraints_met", "sense", "distinct_2", "long_copied_spans"]}


def generator_summary(metrics: Metrics) -> dict[str, float]:
    return {key: metrics[name][key] for name, keys in GENERATOR.items() for key in keys if key in metrics.get(name, {})}


def summary_of(metrics: Metrics, key: str) -> dict[str, dict[str, float]]:
    """One figure of each of a study's models."""
    return {key: {name: own[key] for name, own in metrics.items() if key in own}}
