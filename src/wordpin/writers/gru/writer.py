"""The word-level writer: its files, and the writer's interface on top of them."""

import math
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch

from wordpin.constraints.base import Constraints, Scope
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.scoring import in_batches
from wordpin.paths import CorpusPaths
from wordpin.sampling.components import Floats, GibbsModels, load_discriminators
from wordpin.sampling.settings import WritingSettings
from wordpin.storage import read_json, read_table, write_json
from wordpin.writers.base import CorpusProfile
from wordpin.writers.gru.drafting import GruDrafting, GruParts
from wordpin.writers.gru.encoded import encode
from wordpin.writers.gru.names import find_names
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.statistics import CorpusStatistics
from wordpin.writers.rules import GruRules

STATISTICS = "habits.safetensors"


@dataclass(frozen=True)
class GruWriter:
    parts: GruParts
    limits: Scope
    scored_at_most: ClassVar[int | None] = None

    @staticmethod
    def pack(paths: CorpusPaths, folder: Path, train: Sentences, max_tokens: int) -> None:
        models = {name: paths.gibbs_model(name) for name in ("lm", "candidates", "discriminators")}
        for name, source in {"writer": paths.writer, **models}.items():
            without_history = shutil.ignore_patterns("history.json")
            shutil.copytree(source, folder / name, ignore=without_history, copy_function=shutil.copyfile)
        vocabulary = Vocabulary.load(paths.vocabulary)
        CorpusStatistics.of(train, vocabulary.is_word, max_tokens).save(folder / STATISTICS)
        cased = read_table(paths.split("train"), ["cased"])["cased"].to_pylist()
        write_json(folder / "names.json", {"names": find_names(cased, train, vocabulary)})

    @classmethod
    def load(cls, folder: Path, scope: Scope, end_marks: list[int], settings: WritingSettings, rules: GruRules) -> Self:
        gibbs = GibbsModels(
            LanguageModel.load(folder / "lm"),
            CandidateGenerator.load(folder / "candidates"),
            load_discriminators(folder / "discriminators"),
        )
        parts = GruParts(
            WriterNetwork.load(folder / "writer"),
            gibbs,
            Vocabulary.load(folder / "vocabulary.parquet"),
            CorpusStatistics.load(folder / STATISTICS),
            read_json(folder / "names.json")["names"],
            end_marks,
            settings,
            rules,
        )
        return cls(parts, scope)

    @cached_property
    def scope(self) -> Scope:
        return replace(self.limits, trained_on=self._trained_on)

    @cached_property
    def profile(self) -> CorpusProfile:
        return CorpusProfile.of(self.parts.vocabulary, self.parts.statistics.lengths)

    def check(self, constraints: Constraints) -> list[str]:
        self.draft(constraints, 0)
        return []

    def draft(self, constraints: Constraints, seed: int) -> GruDrafting:
        return GruDrafting(self.parts, encode(constraints, self.parts.vocabulary, bool(self.parts.end_marks)), seed)

    def bits(self, texts: list[str]) -> Floats:
        """Perplexity alone would reward a small vocabulary, since <unk> is easy to predict. So it pays to spell."""
        network, vocabulary, lengths = self.parts.network, self.parts.vocabulary, self.parts.statistics.lengths
        tokens = list(map(self.scope.tokeniser, texts))
        sentences = Sentences.of(list(map(vocabulary.encode, tokens)))
        nats = in_batches(sentences, lambda rows: network(sentences.take(rows), np.ones_like(rows), rows[:0])[1])
        nats -= np.log((np.pad(lengths, (0, sentences.lengths.max())) + 0.5)[sentences.lengths] / lengths.sum())
        letters = Counter("".join(f"{word} " for word in vocabulary.words[len(RESERVED) :]))
        unknown = ["".join(f"{word} " for word in words if word not in vocabulary.ids) for words in tokens]
        total = letters.total() + 1
        return nats / math.log(2) + [sum(math.log2(total / (letters[c] or 1)) for c in text) for text in unknown]

    @torch.inference_mode()
    def classify(self, texts: list[str], attribute: str) -> Floats:
        sentences = Sentences.of([self.parts.vocabulary.encode(self.scope.tokeniser(text)) for text in texts])
        return np.exp(self.parts.gibbs.discriminators[attribute].log_probs_of(sentences))

    def _trained_on(self, tokens: list[list[str]]) -> list[bool]:
        vocabulary = self.parts.vocabulary
        sentences = Sentences.of(list(map(vocabulary.encode, tokens)))
        return self.parts.statistics.copied(sentences, vocabulary.is_word).tolist()
