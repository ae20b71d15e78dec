"""Answers a request as the release that wrote a receipt did."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from wordpin.constraints import registry
from wordpin.constraints.base import Candidate, Constraints
from wordpin.generator.request import Request
from wordpin.generator.sentence import Sentence, sentence_of
from wordpin.generator.service import Service
from wordpin.hub.judges import CausalModel
from wordpin.released import version1, version2
from wordpin.text.detokenise import typeset
from wordpin.writers.gru.writer import GruWriter
from wordpin.writers.pretrained.writer import PretrainedWriter


class Replayer:
    def __init__(self, service: Service) -> None:
        """The files of the service's model must stay on disk."""
        self._service, self._writer = service, service.writer

    def sentences(self, request: Request, version: int) -> list[Sentence]:
        """Without receipts. Version 1 did not read the finished text again."""
        if version == 1:
            constraints = version1.parse(request.values, self._writer)
        else:
            constraints = registry.parse(request.values, self._writer.scope, version)

        def candidate_of(draft: version2.Draft) -> Candidate:
            tokeniser = constraints.scope.tokeniser
            return Candidate(typeset(draft.text, tokeniser.language), tokeniser, draft.labels)

        def fault_of(draft: version2.Draft) -> str | None:
            return None if version == 1 else constraints.fault(candidate_of(draft))

        round, kept, rules = self._drafting(constraints, request.seed)
        sentences = []
        for draft in itertools.islice(version2.search(round, kept, fault_of, rules, self._reranker), request.n):
            sentence = sentence_of(candidate_of(draft), constraints, {})
            sentences.append(replace(sentence, tokens=draft.tokens) if version == 1 else sentence)
        return sentences

    def _drafting(self, constraints: Constraints, seed: int) -> tuple[Callable[[], list[version2.Draft]], int, Any]:
        """A function for the next round, how many of its drafts are kept, and the search's rules."""
        if not isinstance(self._writer, GruWriter):
            frozen = version2.PretrainedDrafting(self._pretrained, constraints, seed)
            return frozen.round, frozen.kept, self._pretrained.rules
        drafting = self._writer.draft(constraints, seed)  # it still drafts as it did

        def round() -> list[version2.Draft]:
            drafts = drafting.labelled_drafts()
            return [version2.Draft(d.text, list(d.tokens), d.score, labels, d.first_pin) for d, labels in drafts]

        return round, self._writer.max_kept_per_round, self._writer.rules

    @cached_property
    def _pretrained(self) -> version2.PretrainedParts:
        assert isinstance(self._writer, PretrainedWriter)
        manifest = self._service.manifest
        return version2.parts_of(self._writer, manifest.rules if manifest else {})

    @cached_property
    def _reranker(self) -> version2.Reranker | None:
        """In the precision that its weights are stored in."""
        today = self._service.reranker
        return CausalModel(today.files, dtype="auto").fluency if today else None
