"""Implements `Writer` for a pretrained model, on top of a runtime."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.corpus.encoded import Ints
from wordpin.errors import UserError
from wordpin.generation.constraints.base import Constraints, ModelInfo
from wordpin.generation.constraints.decoding_plan import room_for
from wordpin.generation.constraints.room import no_room_error
from wordpin.generation.writers.base import CorpusProfile, unknown_words
from wordpin.generation.writers.pretrained.drafting import PretrainedDrafting, PretrainedParts
from wordpin.generation.writers.pretrained.examples import Example, ExampleMaker
from wordpin.generation.writers.pretrained.guidance import LabelGuidance
from wordpin.generation.writers.pretrained.moves import Masks
from wordpin.generation.writers.pretrained.probes import probed
from wordpin.generation.writers.pretrained.prompts import UNTUNED, InputFormat
from wordpin.generation.writers.pretrained.scoring import Scorer, cached_opening
from wordpin.generation.writers.pretrained.settings import PretrainedWriting
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.adapters import Adapters
from wordpin.inference.runtime.loading import load_runtime


@dataclass(frozen=True)
class Tuned:
    """What tuning has added to a base model. The defaults describe an untuned model."""

    format: InputFormat = UNTUNED
    adapters: Adapters = field(default_factory=Adapters)
    probes: dict[str, torch.Tensor] = field(default_factory=dict)
    length_counts: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    starter: str | None = None  # its digest, if the adapters are the starter's or began with them


class PretrainedWriter:
    is_local = True
    scored_at_most: int | None = 200

    def __init__(
        self,
        base: ModelFiles,
        tuned: Tuned,
        info: ModelInfo,
        max_kept_per_round: int,
        settings: PretrainedWriting,
        rules: PretrainedRules,
        device: torch.device,
    ) -> None:
        self.base, self.starter, self.rules, self._probes = base, tuned.starter, rules, tuned.probes
        self.runtime, subwords = load_runtime(base, tuned.adapters, device), Subwords(base)
        self.max_kept_per_round, self.batch_size = max_kept_per_round, self.runtime.batch_size
        self.device_name = torch.cuda.get_device_name(device) if device.type == "cuda" else "none"
        end_marks = tuple(mark for mark in info.end_marks if mark in subwords.marks)
        self.info = replace(info, classify=self._probed if tuned.probes else info.classify, end_marks=end_marks)
        self.profile = CorpusProfile.of(info.vocabulary, tuned.length_counts)
        opened = cached_opening(self.runtime, subwords, tuned.format)
        masks, has_signals = Masks(subwords, self.runtime, info.vocabulary), bool(tuned.adapters.weights)
        self._scorer = scorer = Scorer(self.runtime, opened, tuned.format.read_at)
        guidance = LabelGuidance(info, subwords)
        self.parts = PretrainedParts(
            masks, guidance, tuned.format, scorer, has_signals, max_kept_per_round, settings, rules
        )
        self._maker = ExampleMaker(subwords, info.vocabulary, tuned.format)

    def check(self, constraints: Constraints) -> list[str]:
        masker, plan = self.draft(constraints, 0).masker, constraints.plan
        if room_for(masker.automaton.pins) > plan.longest:
            raise no_room_error(plan.longest, plan.unit.name)
        if constraints.masking and not masker.groups[0].mask.any():
            raise UserError("No word is left to write with: the model can write none of the allowed words.")
        return unknown_words(constraints)

    def draft(self, constraints: Constraints, seed: int) -> PretrainedDrafting:
        return PretrainedDrafting(self.parts, constraints, seed)

    @torch.inference_mode()
    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        return self._scorer.nll(self._examples(texts)).cpu().double().numpy() / math.log(2)

    def reference_bits(self, texts: list[str]) -> NDArray[np.float64]:
        return self._untuned.bits(texts)

    @cached_property
    def _untuned(self) -> "PretrainedWriter":
        return PretrainedWriter(self.base, Tuned(), self.info, 1, self.parts.settings, self.rules, self.runtime.device)

    @torch.inference_mode()
    def _probed(self, texts: list[str], attribute: str) -> NDArray[np.float64]:
        return probed(self._probes[attribute], self._scorer, self._examples(texts))

    def _examples(self, texts: list[str]) -> list[Example]:
        return [self._maker.plain(self.info.tokeniser.cased(text)) for text in texts]
