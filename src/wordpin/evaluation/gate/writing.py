"""Compares the sentences that two models write for the same requests, with the search that users get.

The new data influences none of the judges. They are the constraint checks, plain counts, the champion, and an untuned
base model.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import t as student

from wordpin.corpus.encoded import Ints
from wordpin.evaluation.diversity import distinct_share
from wordpin.evaluation.gate.answers import AnswerCache, Decision
from wordpin.evaluation.intervals import bootstrap_variance
from wordpin.generation.bundle import Bundle
from wordpin.generation.constraints import registry
from wordpin.generation.request import Request
from wordpin.models.sampling.components import Floats
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import phrases

STOCK_TOKENS, STOCK_REQUESTS = 4, 3  # a stock phrase has this many tokens, and occurs in this many answers
RISK = 0.05  # the chance that a figure's interval misses its true value at any look
MOST_LOOKS, MIN_REQUESTS_PER_LOOK = 3, 20  # fewer requests are too few to resample
MEANS = ("fluency", "variety")  # the other figures are shares of requests or sentences
READ_FOR_FLUENCY, REAL_SCORED = 2, 40  # how many sentences of each answer, and real ones, are scored for fluency

Requests = list[dict[str, Any]]
Cost = Callable[[list[str]], Floats]  # gives each text's bits per character; higher is less fluent


class Written(NamedTuple):
    request: int
    text: str
    tokens: list[str]


class WritingCounts(NamedTuple):
    """The counts behind one figure, [requests] each. The figure is sum(hits) / sum(tries), and higher is better."""

    hits: Floats
    tries: Floats

    def figure(self, rows: Ints | slice = slice(None)) -> float:
        return self.hits[rows].sum() / max(self.tries[rows].sum(), 1e-9)


class Look(NamedTuple):
    """An interim analysis of the sequential test, over the requests that have been answered so far."""

    scores: dict[str, Any]  # each figure for both models, with the challenger's relative loss
    samples: list[dict[str, Any]]  # each request, with both models' sentences
    answered_by: dict[str, str | None]


def looks(
    champion: Bundle,
    challenger: Bundle,
    requests: Requests,
    held_out: list[list[str]],
    earlier: Sequence[Decision] = (),
) -> Iterator[Look]:
    """Yields comparisons of the two models over more and more of the requests.

    The caller may stop after any look. Each planned look gets an equal part of the 5% risk (Bonferroni's correction),
    so the intervals hold for all looks together.
    """
    caches = {"champion": AnswerCache(champion, earlier), "challenger": AnswerCache(challenger, earlier)}
    cost = _fluency_judge(champion, challenger)
    planned = min(max(len(requests) // MIN_REQUESTS_PER_LOOK, 1), MOST_LOOKS)
    for look in range(1, planned + 1):
        asked = requests[: len(requests) * look // planned]
        answers = {name: cache.answers(asked, name) for name, cache in caches.items()}
        old, new = (_counts(_valid_sentences(own, asked, champion), champion, cost, asked) for own in answers.values())
        measured = [name for name in old if old[name].hits.any()]
        scores = {name: _loss_interval(old[name], new[name], RISK / planned, name not in MEANS) for name in measured}
        real = list(map(detokenise, held_out[: sum(request["n"] for request in asked)]))
        if cost and "fluency" in scores:
            scores["fluency"]["real"] = round(float(1 / cost(real[:REAL_SCORED]).mean()), 4)
        if "variety" in scores:
            scores["variety"]["real"] = round(distinct_share(list(map(champion.writer.info.tokeniser, real)), 2), 4)
        samples = [
            {"request": request, **{name: own[at] for name, own in answers.items()}} for at, request in enumerate(asked)
        ]
        yield Look(scores, samples, {name: cache.key for name, cache in caches.items()})


def _valid_sentences(answers: list[list[str]], requests: Requests, champion: Bundle) -> list[Written]:
    """Returns the sentences that meet their request, as the champion tokenises and checks them."""
    info, written = champion.writer.info, []
    for at, (request, texts) in enumerate(zip(requests, answers, strict=True)):
        if texts and "length" in request:  # without a requested length, each model has its own default
            constraints = registry.parse(Request.of(request | {"labels": None, "allow_copies": True}).values, info)
            texts = [text for text in texts if not constraints.fault(text)]
        written += [Written(at, text, info.tokeniser(text)) for text in texts]
    return written


def _fluency_judge(champion: Bundle, challenger: Bundle) -> Cost | None:
    """Returns the function that scores fluency, or None if no model can score text.

    An untuned base model is preferred, since it favours neither side. The champion favours its own sentences.
    """
    tuned = [model.writer for model in (champion, challenger) if model.writer.base]
    if not tuned and champion.writer.scored_at_most == 0:
        return None
    bits, known = tuned[0].reference_bits if tuned else champion.writer.bits, dict[str, float]()

    def cost(texts: list[str]) -> Floats:
        """Returns each text's bits per character. They are cached, since later looks repeat earlier sentences."""
        if unknown := sorted(set(texts) - known.keys()):
            known.update(zip(unknown, bits(unknown), strict=True))
        return np.array([known[text] / (len(text) + 1) for text in texts])

    return cost


def _counts(
    written: list[Written], champion: Bundle, cost: Cost | None, requests: Requests
) -> dict[str, WritingCounts]:
    """Returns the counts behind each figure, for one model's sentences."""

    def summed(values: Any) -> Floats:
        return np.bincount([each.request for each in written], values, len(requests)).astype(np.float64)

    pairs = Counter(pair for each in written for pair in phrases(each.tokens, 2))
    uses = Counter(p for _, p in {(each.request, p) for each in written for p in phrases(each.tokens, STOCK_TOKENS)})
    is_fresh = [all(uses[p] < STOCK_REQUESTS for p in phrases(each.tokens, STOCK_TOKENS)) for each in written]
    sentences, asked = summed(None), np.array([float(request["n"]) for request in requests])
    counts = {
        "met": WritingCounts(sentences, asked),
        "complete": WritingCounts(1.0 * (sentences == asked), np.ones_like(asked)),
        **({"fluency": _fluency(written, cost, len(requests))} if cost else {}),
        "variety": WritingCounts(
            summed([sum(1 / pairs[pair] for pair in phrases(each.tokens, 2)) for each in written]),
            summed([len(each.tokens) - 1 for each in written]),
        ),
        "freshness": WritingCounts(summed(is_fresh), sentences),
    }
    for attribute, values in champion.manifest.attributes.items():
        wanted = [requests[each.request].get("labels", {}).get(attribute) for each in written]
        rows, agrees = [row for row, value in enumerate(wanted) if value], np.zeros(len(written))
        if rows:
            found = champion.writer.info.classify([written[row].text for row in rows], attribute)
            agrees[rows] = found[range(len(rows)), [values.index(wanted[row]) for row in rows]] > 1 / len(values)
        counts[f"label_{attribute}"] = WritingCounts(summed(agrees), summed(list(map(bool, wanted))))
    return counts


def _fluency(written: list[Written], cost: Cost, requests: int) -> WritingCounts:
    """Counts fluency as the reciprocal of the mean cost of each answer's first sentences."""
    answers = itertools.groupby(written, lambda each: each.request)
    read = [each for _, own in answers for each in itertools.islice(own, READ_FOR_FLUENCY)]
    owners = np.array([each.request for each in read], dtype=np.int64)
    costs = cost([each.text for each in read])
    return WritingCounts(
        np.bincount(owners, minlength=requests).astype(float), np.bincount(owners, costs, requests).astype(float)
    )


def _loss_interval(old: WritingCounts, new: WritingCounts, risk: float, is_share: bool) -> dict[str, float]:
    """Returns both models' figures, and the challenger's relative loss with Student's t interval.

    The standard error comes from a paired bootstrap over requests. A share that is perfect on a few requests may still
    fail on the next, so the variance of a share also allows for one lost request.
    """
    answered = np.flatnonzero(old.tries + new.tries)

    def relative_loss(rows: Ints) -> float:
        return (old.figure(answered[rows]) - new.figure(answered[rows])) / old.figure()

    count = len(answered)
    degrees_of_freedom = max(count - 1, 1)
    variance = bootstrap_variance(relative_loss, count) * count / degrees_of_freedom + is_share / count**2
    loss = 1 - new.figure() / old.figure()
    margin = student.ppf(1 - risk / 2, degrees_of_freedom) * np.sqrt(variance)
    found = {
        "champion": old.figure(),
        "challenger": new.figure(),
        "loss": loss,
        "loss_low": loss - margin,
        "loss_high": loss + margin,
    }
    return {name: round(float(value), 4) for name, value in found.items()}
