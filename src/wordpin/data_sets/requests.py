"""Builds a data set's requests. A *turn* asks for one word, under one value or under several that share the word.

Turns come in *passes*, each planned from the rows that the values still need. Within a pass no turn depends on an
answer, so its requests can be answered together, on any number of machines.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wordpin.corpus.label_pins import Pins
from wordpin.corpus.rare import is_seldom_counted
from wordpin.data_sets.quotas import Quotas, Size
from wordpin.errors import UserError
from wordpin.generation.constraints.options import MAX_SENTENCES
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.text.negation import NEGATIONS, is_negated
from wordpin.text.spelling import fold

LONGEST_PASS = 4000  # requests
CONTRASTED, CONTRASTED_FOR_LIST = 2, 5  # the most values in a turn, for a drawn word and for a listed one
# A value whose real sentences are negated this often never has negations banned. For any other, they are banned in
# proportion, since a writer overuses them and they would become a shortcut.
NEEDS_NEGATION = 0.4
# Rows are selected by fixed thresholds, so many cheap rounds yield more rows than a few thorough ones.
USUAL_EFFORT = "quick"
OFFERED = 2  # the sentences that a row is chosen from, unless the request gives a number

Turn = list[tuple[str, Request]]  # each request, with the value that its row will count for


class DataSet:
    def __init__(
        self, service: Service, shared: Request, listed: Sequence[Request], balance: str | None, size: Size
    ) -> None:
        """Chooses the attribute to balance and the words to pin: those of `listed` or, if it is empty, the corpus's."""
        self._info, self._shared, self.listed = service.writer.info, shared, listed
        constraints, attributes = service.constraints_of(shared), self._info.attributes
        free = {fold(name): name for name in attributes if name not in constraints.plan.labels}
        if balance and fold(balance) not in free:
            raise UserError(
                f"--balance takes an attribute that --label leaves open: {', '.join(free.values()) or 'none'}."
            )
        self.attribute = free[fold(balance)] if balance else None
        if not balance and not constraints.plan.labels:
            self.attribute = next(iter(free.values()), None)
        if size.top_up and not (self.attribute and service.manifest):
            raise UserError("A top-up needs an attribute to balance. Use a model with labels, and leave out --label.")
        self.values = attributes[self.attribute] if self.attribute else [""]
        real = service.manifest.label_counts.get(self.attribute or "", {}) if service.manifest else {}
        self.quotas = Quotas(size, {value: real.get(value, 0) for value in self.values})
        if not self.quotas.total:
            raise UserError(f"Every value of {self.attribute} has {size.top_up:,} real sentences already.")

        # With --label and nothing to balance, the words are those of that label's value.
        about = self.attribute or next(iter(constraints.plan.labels), "")
        fixed = attributes[about].index(constraints.plan.labels[about]) if about and not self.attribute else 0
        self._indices = {value: index if self.attribute else fixed for index, value in enumerate(self.values)}
        is_allowed = constraints.mask or bool

        def is_fit(word: str) -> bool:
            may_be_secret = not service.writer.is_local and is_seldom_counted(word, self._info.vocabulary)
            return is_allowed(word) and not may_be_secret and not (self._info.is_english and is_negated([word]))

        self._pins = Pins(self._info.vocabulary, self._info.label_words.get(about), len(self.values), is_fit)
        if not listed and not self._pins.has_words:
            raise UserError("This model has no words of its own to pin. Give a list of them with --requests.")

    def negated_share(self, value: str) -> float:
        return self._pins.negated_share(self._indices[value])

    def turns(self, first: int, wanted: Mapping[str, int]) -> Iterator[Turn]:
        """Yields a pass with about `wanted` requests for each value. Its turns are numbered from `first`."""
        share = min(LONGEST_PASS / sum(wanted.values()), 1)
        left, number = Counter({value: max(round(count * share), 1) for value, count in wanted.items()}), first
        planned = left.copy()
        while left:
            random = np.random.default_rng([self._shared.seed, number])
            neediest = sorted(left, key=lambda value: -left[value] / planned[value])  # so all advance together
            request, values = self._listed(number, neediest) if self.listed else self._drawn(neediest, random)
            yield [(value, self._labelled(request, value, random)) for value in values]
            left -= Counter([value for value in values if value in left] or neediest[:1])
            number += 1

    def _drawn(self, neediest: list[str], random: np.random.Generator) -> tuple[Request, list[str]]:
        first, *others = neediest
        word = self._pins.drawn(self._indices[first], random)
        sharing = set(self._pins.sharing(word, self._indices[first]))
        others = [value for value in others if self._indices[value] in sharing]
        return self._shared.with_line({"words": word}), [first, *others][:CONTRASTED]

    def _listed(self, number: int, neediest: list[str]) -> tuple[Request, list[str]]:
        passes, at = divmod(number, len(self.listed))
        request = self.listed[at]
        if "real" in request.values:  # the best real sentences are the same each time, so ask for more
            request = request.with_line({"n": min(request.n * (passes + 1), MAX_SENTENCES)})
        if own := self._own_value(request):
            return request, [value for value in self.values if fold(value) == own]
        [(word, _), *_] = reversed(request.values.get("words") or [("", None)])
        sharing = set(self._pins.sharing(word.lower()))
        values = [value for value in neediest if self._indices[value] in sharing]
        return request, values[:CONTRASTED_FOR_LIST] or neediest[:1]

    def _own_value(self, request: Request) -> str | None:
        """Returns the folded value of the balanced attribute, if a line of the list asks for one itself."""
        labels = {fold(name): fold(value) for name, value in request.values.get("labels", {}).items()}
        return labels.get(fold(self.attribute or ""))

    def _labelled(self, request: Request, value: str, random: np.random.Generator) -> Request:
        line: dict[str, Any] = {
            "effort": request.values.get("effort", USUAL_EFFORT),
            "seed": int(random.integers(2**31)),
        }
        if request.n == Request.n and "real" not in request.values:
            line["n"] = OFFERED
        if self.attribute and not self._own_value(request):
            line["labels"] = {self.attribute: value}
            if random.random() >= self.negated_share(value) / NEEDS_NEGATION and self._can_ban_negation(request):
                line["ban"] = NEGATIONS
        return request.with_line(line)

    def _can_ban_negation(self, request: Request) -> bool:
        """Returns whether the request is in English, and asks for neither a negation nor real sentences."""
        typed = [request.values.get("starts_with", ""), *(text for text, _ in request.values.get("words", ()))]
        is_asked_for = is_negated(self._info.tokeniser(re.sub("[|-]", " ", " ".join(typed))))  # also "no-brainer"
        return self._info.is_english and not is_asked_for and "real" not in request.values
