"""95% confidence intervals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
Z = 1.959964


def bootstrap_ratio(
    numerators: NDArray[Any], denominators: NDArray[Any] | None = None, groups: NDArray[Any] | None = None
) -> tuple[float, float, float]:
    """sum(numerators) / sum(denominators), by default a mean, with the low and high end of its interval.

    Rows of one group, such as the sentences of a document, are alike, and so are resampled together.
    """
    denominators = np.ones(len(numerators)) if denominators is None else denominators
    if groups is not None:
        members = np.unique(groups, return_inverse=True)[1]
        numerators, denominators = np.bincount(members, numerators), np.bincount(members, denominators)
    generator = np.random.default_rng(0)
    ratios = []
    for _ in range(RESAMPLES):
        rows = generator.integers(len(numerators), size=len(numerators))
        ratios.append(numerators[rows].sum() / max(denominators[rows].sum(), 1))
    low, high = np.percentile(ratios, [2.5, 97.5])
    return float(numerators.sum() / max(denominators.sum(), 1)), float(low), float(high)


def wilson(successes: int, trials: int) -> tuple[float, float, float]:
    """A share and its interval, which unlike a bootstrap's does not shrink to a point at 0 or 1."""
    share = successes / trials
    centre = share + Z**2 / (2 * trials)
    spread = Z * (share * (1 - share) / trials + Z**2 / (4 * trials**2)) ** 0.5
    return share, (centre - spread) / (1 + Z**2 / trials), (centre + spread) / (1 + Z**2 / trials)


def figures(name: str, estimate: tuple[float, ...], digits: int = 4) -> dict[str, float]:
    """An estimate and its interval as the metrics `name`, `name_low` and `name_high`."""
    names = (name, f"{name}_low", f"{name}_high")
    return {key: round(float(value), digits) + 0.0 for key, value in zip(names, estimate, strict=True)}
