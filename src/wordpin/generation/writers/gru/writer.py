"""Implements `Writer` for the word-level networks."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import RESERVED
from wordpin.generation.constraints.base import Constraints, ModelInfo
from wordpin.generation.writers.base import CorpusProfile
from wordpin.generation.writers.gru.drafting import GruDrafting, GruParts
from wordpin.generation.writers.gru.encoded import encode
from wordpin.generation.writers.rules import GruRules
from wordpin.models.sampling.components import Floats, classify
from wordpin.models.scoring import in_batches


@dataclass(frozen=True)
class GruWriter:
    parts: GruParts
    limits: ModelInfo
    is_local: ClassVar[bool] = True
    batch_size: ClassVar[int] = 1  # it does a whole round in one step
    scored_at_most: ClassVar[int | None] = None
    base: ClassVar[None] = None
    starter: ClassVar[None] = None
    runtime: ClassVar[None] = None
    device_name: ClassVar[str] = "none"

    @property
    def max_kept_per_round(self) -> int:
        return self.parts.settings.kept

    @property
    def rules(self) -> GruRules:
        return self.parts.rules

    @cached_property
    def info(self) -> ModelInfo:
        return replace(self.limits, trained_on=self._trained_on, classify=self.classify)

    @cached_property
    def profile(self) -> CorpusProfile:
        return CorpusProfile.of(self.parts.vocabulary, self.parts.statistics.lengths)

    def check(self, constraints: Constraints) -> list[str]:
        self.draft(constraints, 0)
        has_meaning = any(pin.meaning for pin in constraints.plan.pins)
        return ["The word-level writer cannot choose a meaning, so it writes any."] if has_meaning else []

    def draft(self, constraints: Constraints, seed: int) -> GruDrafting:
        return GruDrafting(self.parts, encode(constraints, self.parts.vocabulary, bool(self.parts.end_marks)), seed)

    def bits(self, texts: list[str]) -> Floats:
        def nats_of(sentences: Sentences) -> Floats:
            network = self.parts.network
            return in_batches(sentences, lambda rows: network(sentences.take(rows), np.ones_like(rows), rows[:0])[1])

        return self._whole_bits(texts, nats_of)

    def reference_bits(self, texts: list[str]) -> Floats:
        costs = np.log(self.parts.counts.sum() / self.parts.counts)
        return self._whole_bits(texts, lambda sentences: np.add.reduceat(costs[sentences.tokens], sentences.starts))

    def _whole_bits(self, texts: list[str], nats_of: Callable[[Sentences], Floats]) -> Floats:
        """Adds the cost of the length, and of spelling unknown words. Otherwise a small vocabulary would win."""
        vocabulary, lengths = self.parts.vocabulary, self.parts.statistics.lengths
        tokens = list(map(self.info.tokeniser, texts))
        sentences = Sentences.of(list(map(vocabulary.encode, tokens)))
        nats = nats_of(sentences)
        nats -= np.log((np.pad(lengths, (0, sentences.lengths.max())) + 0.5)[sentences.lengths] / lengths.sum())
        letters = Counter("".join(f"{word} " for word in vocabulary.words[len(RESERVED) :]))
        unknown = ["".join(f"{word} " for word in words if word not in vocabulary.ids) for words in tokens]
        total = letters.total() + 1
        return nats / math.log(2) + [sum(math.log2(total / (letters[c] or 1)) for c in text) for text in unknown]

    def classify(self, texts: list[str], attribute: str) -> Floats:
        return classify(self.parts.gibbs.discriminators, self.parts.vocabulary, self.info.tokeniser, texts, attribute)

    def _trained_on(self, tokens: list[list[str]]) -> list[bool]:
        vocabulary = self.parts.vocabulary
        sentences = Sentences.of(list(map(vocabulary.encode, tokens)))
        return self.parts.statistics.copied(sentences, vocabulary.is_word).tolist()
