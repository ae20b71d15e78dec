"""Scores a label classifier on sentences that it did not learn from, and stops a run if it is near chance."""

from typing import Any

import numpy as np

from wordpin.corpus.encoded import Ints
from wordpin.errors import CheckError


def label_scores(true: Ints, predicted: Ints, values: list[str]) -> dict[str, Any]:
    """Returns the balanced accuracy, in which every value counts alike, and each value's precision and recall."""
    sizes, claimed, right = (
        np.bincount(own, minlength=len(values)) for own in (true, predicted, true[true == predicted])
    )
    precision, recall = right / claimed.clip(min=1), right / sizes.clip(min=1)
    return {
        "accuracy": round(float(recall[sizes > 0].mean()), 4),
        "sentences": len(true),
        "values": {
            value: {"precision": round(float(precision[at]), 4), "recall": round(float(recall[at]), 4)}
            for at, value in enumerate(values)
        },
    }


def least_accuracy(values: int, min_gain: float) -> float:
    """Returns the accuracy that lies `min_gain` of the way from chance to 1."""
    return 1 / values + min_gain * (1 - 1 / values)


def require_above_chance(attribute: str, scores: dict[str, Any], min_gain: float) -> None:
    values = len(scores["values"])
    if min_gain and scores["accuracy"] < (least := least_accuracy(values, min_gain)):
        raise CheckError(
            f"A data check failed: the text hardly predicts {attribute}. Its classifier is right for "
            f"{scores['accuracy']:.1%} of {scores['sentences']:,} held-out sentences, where chance is {1 / values:.1%} "
            f"and {least:.1%} is needed. Check read.labels.{attribute} with `wordpin preview`, merge values that mean "
            "the same, label more text, or lower checks.min_label_gain."
        )
