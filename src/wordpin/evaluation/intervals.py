"""95% confidence intervals, from SciPy. The bootstrap is seeded, so the same data always gives the same interval."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from wordpin.corpus.encoded import Ints

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 20  # limits the memory that the resampled indices take

Estimate = tuple[float, float, float]  # a value, then the low and the high end of its interval
Statistic = Callable[[Ints], float]  # computes a figure from the observations with these indices


def bootstrap(statistic: Statistic, observations: int) -> Estimate:
    """Returns the statistic of all observations, with its percentile bootstrap interval."""
    value = float(statistic(np.arange(observations)))
    if observations < 2:  # SciPy refuses these, and every resample would be the same
        return value, value, value
    low, high = _resample(statistic, observations).confidence_interval
    return value, float(low), float(high)


def bootstrap_variance(statistic: Statistic, observations: int) -> float:
    """Returns the variance of the statistic over bootstrap resamples."""
    return float(_resample(statistic, observations).bootstrap_distribution.var()) if observations > 1 else 0.0


def bootstrap_ratio(
    numerators: NDArray[Any], denominators: NDArray[Any] | None = None, groups: NDArray[Any] | None = None
) -> Estimate:
    """Returns sum(numerators) / sum(denominators) with its interval. Without denominators, that is the mean.

    Rows of one group, such as the sentences of a document, are correlated, so they are resampled together.
    """
    denominators = np.ones(len(numerators)) if denominators is None else denominators
    if groups is not None:
        members = np.unique(groups, return_inverse=True)[1]
        numerators, denominators = np.bincount(members, numerators), np.bincount(members, denominators)
    return bootstrap(lambda rows: numerators[rows].sum() / max(denominators[rows].sum(), 1), len(numerators))


def wilson(successes: int, trials: int) -> Estimate:
    """Returns a proportion with Wilson's interval, which unlike a bootstrap's does not shrink to a point at 0 or 1."""
    low, high = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return successes / trials, float(low), float(high)


def figures(name: str, estimate: tuple[float, ...], digits: int = 4) -> dict[str, float]:
    """Rounds an estimate and its interval, and returns them as the metrics `name`, `name_low` and `name_high`."""
    names = (name, f"{name}_low", f"{name}_high")
    return {key: round(float(value), digits) + 0.0 for key, value in zip(names, estimate, strict=True)}


def _resample(statistic: Statistic, observations: int) -> Any:
    return stats.bootstrap(
        (np.arange(observations),),
        statistic,
        n_resamples=RESAMPLES,
        batch=RESAMPLES_AT_ONCE,
        method="percentile",
        random_state=np.random.default_rng(0),
    )
