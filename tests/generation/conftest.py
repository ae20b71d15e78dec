"""Stand-ins for a model, for tests that need no trained weights."""

import numpy as np
import pytest

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import ModelInfo
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.generation.writers.base import Draft, DraftCounts
from wordpin.generation.writers.rules import SearchRules
from wordpin.text.tokens import Tokeniser


@pytest.fixture
def info():
    """A model that was trained on "We saw it.", and that finds a text glad if it has the word "loved"."""
    return ModelInfo(
        tokeniser=Tokeniser(),
        attributes={"mood": ["glad", "sad"]},
        threshold=0.6,
        length_limits=(1, 30),
        usual_lengths=(1, 30),
        spare_tokens=4,
        vocabulary=Vocabulary([], [], []),
        classify=lambda texts, _: np.array([[0.9, 0.1] if "loved" in text else [0.1, 0.9] for text in texts]),
        trained_on=lambda rows: [row == ["we", "saw", "it", "."] for row in rows],
    )


@pytest.fixture
def constraints_of(info):
    return lambda **request: registry.parse(Request.of(request).values, info)


class FixedWriter:
    """Ignores the request and drafts the same texts in every round. Each scores `step` less than the one before."""

    runtime, base, device_name, max_kept_per_round = None, None, "none", 5
    is_local, batch_size, starter = True, 1, None

    def __init__(self, info, texts, step, rules):
        self.info, self._texts, self._step, self.rules = info, texts, step, rules

    def check(self, constraints):
        return []

    def draft(self, constraints, seed):
        self.tally = DraftCounts()
        return self

    def round(self):
        yield from ()
        return [Draft(text, -self._step * at, None) for at, text in enumerate(self._texts)]


@pytest.fixture
def service_of(info):
    """Builds a service around a `FixedWriter`."""

    def build(texts, critic, step=0.1, **rules):
        service = Service(FixedWriter(info, texts, step, SearchRules(**rules)), "digest")
        service.critic = critic
        return service

    return build
