"""The requests for a data set. A model learns more from many pinned words than from many sentences for a few."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordpin.corpus.vocabulary import content_words
from wordpin.errors import UserError
from wordpin.generator.request import MAX_SENTENCES, Request
from wordpin.generator.service import Service
from wordpin.text.spelling import fold

FLATTENING = 0.75  # of the words' frequencies, so that rare words come up too
OFFERED, SHARPNESS = 6, 2  # a word is chosen among so many, by this power of how well it suits the label


class DataSet:
    def __init__(self, service: Service, shared: Request, listed: Sequence[Request], balance: str | None) -> None:
        """The words are those of `listed` in turn or, if there are none, the corpus's."""
        self._writer, self._shared, self._listed = service.writer, shared, listed
        constraints, attributes = service.constraints_of(shared), service.writer.scope.attributes
        free = {fold(name): name for name in attributes if name not in constraints.brief.labels}
        if balance and fold(balance) not in free:
            raise UserError(
                f"--balance takes an attribute that --label leaves open: {', '.join(free.values()) or 'none'}."
            )
        self.attribute = free[fold(balance)] if balance else None
        if not balance and not constraints.brief.labels:
            self.attribute = next(iter(free.values()), None)
        counts = service.writer.profile.word_counts
        self._words = list(filter(constraints.mask, content_words(counts)))
        self._weights = np.array(list(itertools.accumulate(counts[word] ** FLATTENING for word in self._words)))
        if not listed and not self._words:
            raise UserError("This model has no words of its own to pin. Give a list of them with --requests.")

    def request(self, number: int) -> Request:
        """It depends on its number alone, so that a run can carry on from any."""
        random = np.random.default_rng([self._shared.seed, number])
        values = self._writer.scope.attributes[self.attribute] if self.attribute else [""]
        turn, value = divmod(number, len(values))
        line: dict[str, Any] = {
            "seed": int(random.integers(2**31)),
            "labels": self.attribute and {self.attribute: values[value]},
        }
        if self._listed:
            own = self._listed[turn % len(self._listed)]
            if "real" in own.values:  # the best real sentences are the same on each pass, so ask for more
                line["n"] = min(own.n * (turn // len(self._listed) + 1), MAX_SENTENCES)
            return own.with_line(line | {"labels": (line["labels"] or {}) | own.values.get("labels", {})})
        words = [self._words[at] for at in self._weights.searchsorted(random.random(OFFERED) * self._weights[-1])]
        # Drawn blindly, "superb" would be pinned in as many negative sentences as positive ones.
        odds = (
            self._writer.scope.classify(words, self.attribute)[:, value] ** SHARPNESS
            if self.attribute
            else np.ones(OFFERED)
        )
        return self._shared.with_line(
            line | {"words": words[random.choice(OFFERED, p=(odds + 1e-9) / (odds + 1e-9).sum())]}
        )
