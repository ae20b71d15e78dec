"""The pretrained writer: its files, and the writer's interface on top of them."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file
from transformers import DynamicCache

from wordpin.constraints.base import Constraints, Scope
from wordpin.constraints.length import Length
from wordpin.constraints.words import Words
from wordpin.corpus.hashing import hash_texts
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.errors import UserError
from wordpin.hub.files import ModelFiles
from wordpin.hub.loading import memory_errors
from wordpin.text import forms
from wordpin.text.marks import is_word
from wordpin.training.devices import device_named
from wordpin.training.settings import Device
from wordpin.writers.base import CorpusProfile
from wordpin.writers.pretrained.discriminators import Probes
from wordpin.writers.pretrained.drafting import PretrainedDrafting, PretrainedParts
from wordpin.writers.pretrained.examples import Example, ExampleMaker
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.pieces import Pieces
from wordpin.writers.pretrained.scoring import Scorer
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.rules import PretrainedRules

COUNTS = "corpus.safetensors"


@dataclass(frozen=True)
class PretrainedWriter:
    parts: PretrainedParts
    scope: Scope
    profile: CorpusProfile
    probes: Probes
    scored_at_most: ClassVar[int | None] = 600

    @property
    def rules(self) -> PretrainedRules:
        return self.parts.rules

    @property
    def base(self) -> ModelFiles:
        return self.parts.scorer.network.base

    @property
    def device_name(self) -> str:
        device = self.parts.scorer.network.device
        return torch.cuda.get_device_name(device) if device.type == "cuda" else "none"

    @classmethod
    def load(
        cls,
        base: ModelFiles,
        folder: Path | None,
        scope: Scope,
        ends_in_marks: bool,
        kept: int,
        settings: PretrainedWriting,
        rules: PretrainedRules,
        device: Device,
    ) -> Self:
        """From a bundle's folder. Without one, the base model writes as it is."""
        with memory_errors(base.name):
            network = AdapterNetwork.for_writing(base, folder and folder / "writer", device_named(device))
        scorer = Scorer(network, Pieces(network.tokenizer, base.name))
        vocabulary, lengths, probes = Vocabulary([], [], []), np.zeros(0, dtype=np.int64), Probes({})
        if folder:
            vocabulary, probes = Vocabulary.load(folder / "vocabulary.parquet"), Probes.load(folder / "writer")
            counts = load_file(folder / COUNTS)
            lengths, scope = counts["lengths"], replace(scope, trained_on=partial(_among, counts["sentence_keys"]))
        else:
            scorer.require_trees()
        opened, last = scorer.new_tree()
        opened.cache = DynamicCache()
        with torch.inference_mode():
            network(opened, [last])
        classify = partial(
            _classify, scorer, ExampleMaker(scorer.pieces, vocabulary, network.format), probes, scope.attributes
        )
        is_english = not folder or forms.is_english(vocabulary.ids)
        parts = PretrainedParts(scorer, opened, vocabulary, classify, ends_in_marks, is_english, kept, settings, rules)
        return cls(parts, scope, CorpusProfile.of(vocabulary, lengths), probes)

    def check(self, constraints: Constraints) -> list[str]:
        grammar = self.draft(constraints, 0).grammar
        if grammar.least_size > constraints[Length].longest:
            raise UserError(
                f"The words do not fit together in a sentence of at most {constraints[Length].longest} tokens."
            )
        if not grammar.beginnings:
            raise UserError("No word is left to write with: the model can write none of the allowed words.")
        vocabulary, options = self.parts.vocabulary, (o for pin in constraints[Words].pins for o in pin.asked)
        strange = [
            word for option in options for word in option if word.isalpha() and word.lower() not in vocabulary.ids
        ]
        return [
            f"{word!r} is in neither the corpus nor the dictionary. It is written as typed. "
            + forms.nearest_words(word.lower(), vocabulary.words[len(RESERVED) :] or forms.dictionary())
            for word in dict.fromkeys(strange)
            if not forms.is_in_dictionary(word.lower())
        ]

    def draft(self, constraints: Constraints, seed: int) -> PretrainedDrafting:
        return PretrainedDrafting(self.parts, constraints, seed)

    @torch.inference_mode()
    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        return self.parts.scorer.nll(self._examples(texts)).double().cpu().numpy() / math.log(2)

    def reference_bits(self, texts: list[str]) -> NDArray[np.float64]:
        parts, device = self.parts, self.parts.scorer.network.device.type
        untuned = self.load(self.base, None, self.scope, True, parts.kept, parts.settings, parts.rules, device)  # type: ignore[arg-type]
        return untuned.bits(texts)

    def classify(self, texts: list[str], attribute: str) -> NDArray[np.float64]:
        features = self.parts.scorer.features(self._examples(texts))
        return self.probes.probabilities(attribute, features).astype(np.float64)

    def _examples(self, texts: list[str]) -> list[Example]:
        maker = ExampleMaker(self.parts.scorer.pieces, self.parts.vocabulary, self.parts.scorer.network.format)
        return [maker.plain(self.scope.tokeniser.cased(text)) for text in texts]


def _classify(
    scorer: Scorer,
    maker: ExampleMaker,
    probes: Probes,
    attributes: dict[str, list[str]],
    sentences: list[list[str]],
    wanted: dict[str, str],
) -> list[dict[str, float]]:
    features = scorer.features(list(map(maker.plain, sentences)))
    columns = {a: probes.probabilities(a, features)[:, attributes[a].index(value)] for a, value in wanted.items()}
    return [{name: float(column[row]) for name, column in columns.items()} for row in range(len(sentences))]


def sentence_keys(sentences: list[list[str]]) -> NDArray[np.uint64]:
    return hash_texts(" ".join(filter(is_word, tokens)) for tokens in sentences)


def _among(known: NDArray[np.uint64], sentences: list[list[str]]) -> list[bool]:
    keys = sentence_keys(sentences)
    return (known.take(known.searchsorted(keys), mode="clip") == keys).tolist()
