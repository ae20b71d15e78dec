"""Builds a data set's requests in *turns*. A turn asks for one word under every label, which gives contrast pairs.

Words that imply a label are not filtered out here. They simply get no good sentence under the other labels.
"""

import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordpin.corpus.vocabulary import content_words
from wordpin.data_sets.negation import NEGATIONS, is_negated
from wordpin.errors import UserError
from wordpin.generation.constraints.options import MAX_SENTENCES
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.text.spelling import fold

FREQUENCY_EXPONENT = 0.75  # flattens the words' frequencies, so that rare words come up too
MAY_NEGATE = 0.25  # the share of turns that do not ban negations
# Rows are selected by fixed thresholds, so many cheap rounds yield more rows than a few thorough ones.
USUAL_EFFORT = "quick"


class DataSet:
    def __init__(self, service: Service, shared: Request, listed: Sequence[Request], balance: str | None) -> None:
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
        self.values = attributes[self.attribute] if self.attribute else []
        counts = service.writer.profile.word_counts
        words = filter(constraints.mask, content_words(counts))
        self._words = [word for word in words if not (self._info.is_english and is_negated([word]))]
        self._weights = np.array(list(itertools.accumulate(counts[word] ** FREQUENCY_EXPONENT for word in self._words)))
        if not listed and not self._words:
            raise UserError("This model has no words of its own to pin. Give a list of them with --requests.")

    def turn(self, number: int) -> list[Request]:
        """Returns one turn's requests. They depend only on its number, so a run can resume at any turn."""
        random = np.random.default_rng([self._shared.seed, number])
        request = self._with_word(number, random)
        line: dict[str, Any] = {"effort": request.values.get("effort", USUAL_EFFORT)}
        labels: list[dict[str, str]] = [{}]
        if self.attribute and fold(self.attribute) not in map(fold, request.values.get("labels", ())):
            labels = [{self.attribute: value} for value in self.values]
            if random.random() >= MAY_NEGATE and self._can_ban_negation(request):
                line["ban"] = NEGATIONS
        seeds = random.integers(2**31, size=len(labels)).tolist()
        return [
            request.with_line(line | {"labels": own, "seed": seed}) for own, seed in zip(labels, seeds, strict=True)
        ]

    def _with_word(self, number: int, random: np.random.Generator) -> Request:
        """Returns the next listed request or, without a list, a request for a random word of the corpus."""
        if not self.listed:
            at = self._weights.searchsorted(random.random() * self._weights[-1])
            return self._shared.with_line({"words": self._words[at]})
        passes, at = divmod(number, len(self.listed))
        own = self.listed[at]
        if "real" in own.values:  # the best real sentences are the same on each pass, so ask for more
            return own.with_line({"n": min(own.n * (passes + 1), MAX_SENTENCES)})
        return own

    def _can_ban_negation(self, request: Request) -> bool:
        """Returns whether the request is in English, and asks for neither a negation nor real sentences."""
        typed = [request.values.get("starts_with", ""), *(text for text, _ in request.values.get("words", ()))]
        is_asked_for = is_negated(self._info.tokeniser(re.sub("[|-]", " ", " ".join(typed))))  # also "no-brainer"
        return self._info.is_english and not is_asked_for and "real" not in request.values
