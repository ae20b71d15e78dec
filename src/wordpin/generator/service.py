"""A loaded generator that answers requests: request, constraints, drafts, check, rank, receipt."""

import itertools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from wordpin.constraints import registry
from wordpin.constraints.base import RULES_VERSION, Constraints
from wordpin.generator import version1
from wordpin.generator.bundle import Bundle
from wordpin.generator.receipts import receipt_of
from wordpin.generator.request import Request
from wordpin.generator.search import search
from wordpin.lineage.manifest import Base
from wordpin.models.hub import CausalModel
from wordpin.text.detokenise import typeset
from wordpin.writers.base import Draft, Writer
from wordpin.writers.rules import SearchRules

REGISTRY_PREFIX, HUB_PREFIX = "models:/", "hf:"


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[str]
    labels: dict[str, float]  # for each attribute in the request, the probability of the value asked for
    receipt: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class Answer(NamedTuple):
    sentences: list[Sentence]
    shortfall: str | None  # why there are fewer than were asked for


class Service:
    """The inside of `Generator`, for wordpin's own commands and stages."""

    def __init__(
        self, writer: Writer, rules: SearchRules, digest: str, base: Base | None, reranker: str | None = None
    ) -> None:
        self.writer, self.digest, self._rules, self._reranker_name = writer, digest, rules, reranker
        self._base = base
        self._reranker = CausalModel(reranker).fluency if reranker else None

    @classmethod
    def load(cls, model: str | os.PathLike[str], reranker: str | None = None) -> Self:
        if str(model).startswith(HUB_PREFIX):
            from wordpin.generator.hub_model import load_hub_model  # transformers takes seconds to import

            writer, files, digest = load_hub_model(str(model).removeprefix(HUB_PREFIX))
            return cls(writer, writer.parts.rules, digest, Base.model_validate(files.record), reranker)
        if str(model).startswith(REGISTRY_PREFIX):
            from wordpin.lineage.registry import download_bundle  # MLflow takes seconds to import

            with tempfile.TemporaryDirectory() as folder:
                bundle = Bundle.load(download_bundle(str(model), Path(folder)))
        else:
            bundle = Bundle.load(Path(model).expanduser())
        return cls.of(bundle, reranker)

    @classmethod
    def of(cls, bundle: Bundle, reranker: str | None = None) -> Self:
        return cls(bundle.writer, bundle.rules, bundle.manifest.digest, bundle.manifest.base, reranker)

    def constraints_of(self, request: Request) -> Constraints:
        return registry.parse(request.values, self.writer.scope)

    def check(self, request: Request) -> list[str]:
        """Refuses a request that cannot be met. Returns warnings."""
        return self.writer.check(self.constraints_of(request))

    def answer(self, request: Request, version: int = RULES_VERSION) -> Answer:
        """`version` is that of a receipt's rules. Version 1 did not read the finished text again."""
        constraints = version1.parse(request.values, self.writer) if version == 1 else self.constraints_of(request)
        drafting = self.writer.draft(constraints, request.seed)

        def text_of(draft: Draft) -> str:
            return typeset(draft.text, constraints.scope.tokeniser.language)

        def fault_of(draft: Draft) -> str | None:
            return None if version == 1 else constraints.fault(text_of(draft), draft.labels)

        found = itertools.islice(search(drafting, fault_of, self._rules, self._reranker), request.n)
        sentences = [
            Sentence(
                text_of(draft),
                draft.tokens if version == 1 else constraints.scope.tokeniser(text_of(draft)),
                {attribute: round(probability, 4) for attribute, probability in draft.labels.items()},
                receipt_of(self.digest, self._base, request, index, self._reranker_name),
            )
            for index, draft in enumerate(found)
        ]
        if len(sentences) == request.n:
            return Answer(sentences, None)
        causes = "; ".join(f"{count:,} {fault}" for fault, count in drafting.tally.faults.most_common())
        summary = f"Found {len(sentences)} of {request.n} sentences. Of {drafting.tally.drafted:,} drafts, {causes}."
        return Answer(sentences, f"{summary} Loosen the request, or ask for fewer.")
