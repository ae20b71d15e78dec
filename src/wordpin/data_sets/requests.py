"""The requests for a data set, in turns. A turn asks for one word under every label, which makes contrast pairs.

Nothing here guesses whether a word carries a label. One that does gets no good sentence under the others.
"""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordpin.corpus.vocabulary import content_words
from wordpin.data_sets.negation import NEGATIONS, is_negated
from wordpin.errors import UserError
from wordpin.generation.request import MAX_SENTENCES, Request
from wordpin.generation.service import Service
from wordpin.text.spelling import fold

FLATTENING = 0.75  # of the words' frequencies, so that rare words come up too
MAY_NEGATE = 0.25  # the share of turns that do not ban negations
# Rows are chosen by absolute measures, so many cheap rounds give more than a few thorough ones.
USUAL_EFFORT = "quick"


class DataSet:
    def __init__(self, service: Service, shared: Request, listed: Sequence[Request], balance: str | None) -> None:
        """The words are those of `listed` in turn or, if there are none, the corpus's."""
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
        self.values = attributes[self.attribute] if self.attribute else []
        counts = service.writer.profile.word_counts
        words = filter(constraints.mask, content_words(counts))
        self._words = [word for word in words if not (self._info.is_english and is_negated([word]))]
        self._weights = np.array(list(itertools.accumulate(counts[word] ** FLATTENING for word in self._words)))
        if not listed and not self._words:
            raise UserError("This model has no words of its own to pin. Give a list of them with --requests.")

    def turn(self, number: int) -> list[Request]:
        """It depends on its number alone, so that a run can carry on from any."""
        random = np.random.default_rng([self._shared.seed, number])
        request = self._worded(number, random)
        line: dict[str, Any] = {"effort": request.values.get("effort", USUAL_EFFORT)}
        labels: list[dict[str, str]] = [{}]
        if self.attribute and fold(self.attribute) not in map(fold, request.values.get("labels", ())):
            labels = [{self.attribute: value} for value in self.values]
            if random.random() >= MAY_NEGATE and self._can_do_without_negation(request):
                line["ban"] = NEGATIONS
        seeds = random.integers(2**31, size=len(labels)).tolist()
        return [
            request.with_line(line | {"labels": own, "seed": seed}) for own, seed in zip(labels, seeds, strict=True)
        ]

    def _worded(self, number: int, random: np.random.Generator) -> Request:
        if not self.listed:
            at = self._weights.searchsorted(random.random() * self._weights[-1])
            return self._shared.with_line({"words": self._words[at]})
        passes, at = divmod(number, len(self.listed))
        own = self.listed[at]
        if "real" in own.values:  # the best real sentences are the same on each pass, so ask for more
            return own.with_line({"n": min(own.n * (passes + 1), MAX_SENTENCES)})
        return own

    def _can_do_without_negation(self, request: Request) -> bool:
        typed = [request.values.get("starts_with", ""), *(text for text, _ in request.values.get("words", ()))]
        is_asked_for = is_negated(self._info.tokeniser(re.sub("[|-]", " ", " ".join(typed))))  # also "no-brainer"
        return self._info.is_english and not is_asked_for and "real" not in request.values
