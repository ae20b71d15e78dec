"""Reads what two models write for the same requests, through the search that users get.

No judge has seen the new data: they are the constraints' own check, counts, the champion, and an untuned base model.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordpin.constraints import registry
from wordpin.evaluation.diversity import distinct_share
from wordpin.evaluation.intervals import RESAMPLES
from wordpin.generator.bundle import Bundle
from wordpin.generator.request import Request
from wordpin.generator.service import Service
from wordpin.hub.judges import CausalModel
from wordpin.paths import find_project
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import phrases

STOCK_TOKENS, STOCK_REQUESTS = 4, 3  # a phrase this long, in the answers to so many requests

Floats = NDArray[np.float64]
Requests = list[dict[str, Any]]
Cost = Callable[[list[str]], Floats]  # of each text, whatever its length; higher is less fluent


class Written(NamedTuple):
    request: int
    text: str
    tokens: list[str]


class Tally(NamedTuple):
    """A figure is the sum of `hits` over the sum of `tries`, and higher is better. Each has a row for each request."""

    hits: Floats
    tries: Floats

    def figure(self, rows: Any = slice(None)) -> Any:
        return self.hits[rows].sum(-1) / np.maximum(self.tries[rows].sum(-1), 1e-9)


def compare(
    champion: Bundle, challenger: Bundle, requests: Requests, held_out: list[list[str]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Each figure for both models with the challenger's relative loss, and the sentences behind them."""
    real = list(map(detokenise, held_out[: sum(request["n"] for request in requests)]))
    cost, sides = _fluency_judge(champion, challenger), {"champion": champion, "challenger": challenger}
    written = {name: _answers(side, champion, requests) for name, side in sides.items()}
    old, new = (_tallies(own, champion, cost, requests) for own in written.values())
    scores = {name: _change(old[name], new[name]) for name in old if old[name].hits.any()}
    if cost and "fluency" in scores:
        scores["fluency"]["real"] = round(float(1 / cost(real).mean()), 4)
    if "variety" in scores:
        scores["variety"]["real"] = round(distinct_share(list(map(champion.writer.scope.tokeniser, real)), 2), 4)
    samples = [
        {"request": request, **{name: [w.text for w in own if w.request == at] for name, own in written.items()}}
        for at, request in enumerate(requests)
    ]
    return scores, samples


def _answers(model: Bundle, champion: Bundle, requests: Requests) -> list[Written]:
    """The sentences that meet their request as the champion reads it. A refused request has none."""
    scope, written = champion.writer.scope, []
    parsed = list(map(Request.of, requests))
    service = Service.of(model, root=find_project())  # so that the champion sends no text that is being removed
    for at, (request, answer) in enumerate(zip(requests, service.answers(parsed), strict=True)):
        texts = [sentence.text for sentence in answer.sentences]
        if texts and "length" in request:  # where none was asked for, each model has its own default
            constraints = registry.parse(Request.of(request | {"labels": None, "allow_copies": True}).values, scope)
            texts = [text for text in texts if not constraints.fault(text)]
        written += [Written(at, text, scope.tokeniser(text)) for text in texts]
    return written


def _fluency_judge(champion: Bundle, challenger: Bundle) -> Cost | None:
    """A base model favours neither side. Without one the champion judges, and it leans to its own sentences."""
    if files := champion.writer.base or challenger.writer.base:
        base = CausalModel(files)
        return lambda texts: -base.fluency(texts)
    if champion.writer.scored_at_most == 0:
        return None
    return lambda texts: champion.writer.bits(texts) / [len(text) + 1 for text in texts]


def _tallies(written: list[Written], champion: Bundle, cost: Cost | None, requests: Requests) -> dict[str, Tally]:
    def summed(values: Any) -> Floats:
        return np.bincount([each.request for each in written], values, len(requests)).astype(np.float64)

    pairs = Counter(pair for each in written for pair in phrases(each.tokens, 2))
    uses = Counter(p for _, p in {(each.request, p) for each in written for p in phrases(each.tokens, STOCK_TOKENS)})
    is_fresh = [all(uses[p] < STOCK_REQUESTS for p in phrases(each.tokens, STOCK_TOKENS)) for each in written]
    sentences, asked = summed(None), np.array([float(request["n"]) for request in requests])
    texts = [each.text for each in written]
    tallies = {
        "met": Tally(sentences, asked),
        "complete": Tally(1.0 * (sentences == asked), np.ones_like(asked)),
        **({"fluency": Tally(sentences, summed(cost(texts) if texts else []))} if cost else {}),
        "variety": Tally(
            summed([sum(1 / pairs[pair] for pair in phrases(each.tokens, 2)) for each in written]),
            summed([len(each.tokens) - 1 for each in written]),
        ),
        "freshness": Tally(summed(is_fresh), sentences),
    }
    for attribute, values in champion.manifest.attributes.items():
        wanted = [requests[each.request].get("labels", {}).get(attribute) for each in written]
        rows, agrees = [row for row, value in enumerate(wanted) if value], np.zeros(len(written))
        if rows:
            found = champion.writer.scope.classify([written[row].text for row in rows], attribute)
            agrees[rows] = found[range(len(rows)), [values.index(wanted[row]) for row in rows]] > 1 / len(values)
        tallies[f"label_{attribute}"] = Tally(summed(agrees), summed(list(map(bool, wanted))))
    return tallies


def _change(old: Tally, new: Tally) -> dict[str, float]:
    """The interval resamples requests, the same ones for both models."""
    rows = np.random.default_rng(0).integers(len(old.hits), size=(RESAMPLES, len(old.hits)))
    low, high = np.percentile(old.figure(rows) - new.figure(rows), [2.5, 97.5]) / old.figure()
    found = {"champion": old.figure(), "challenger": new.figure(), "loss": 1 - new.figure() / old.figure()}
    return {name: round(float(value), 4) for name, value in (found | {"loss_low": low, "loss_high": high}).items()}
