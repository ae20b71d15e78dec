"""A loaded generator that answers requests: request, constraints, drafts, check, rank, receipt."""

import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from wordpin.constraints import registry
from wordpin.constraints.base import RULES_VERSION, Constraints
from wordpin.constraints.labels import Labels
from wordpin.constraints.words import Words
from wordpin.errors import UserError
from wordpin.generator import version1
from wordpin.generator.bundle import Bundle
from wordpin.generator.receipts import ListsOnce, receipt_of
from wordpin.generator.request import Request
from wordpin.generator.search import search
from wordpin.hub.files import find_model
from wordpin.hub.judges import CausalModel
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.signing import verified_copy
from wordpin.paths import project_of
from wordpin.text.detokenise import typeset
from wordpin.training.settings import Device
from wordpin.turns import OutOfTimeError, checkpoint
from wordpin.writers.base import Draft, Drafting, Writer

if TYPE_CHECKING:
    from wordpin.generator.real import RealSentences

REGISTRY_PREFIX, HUB_PREFIX = "models:/", "hf:"
MAX_SENTENCES_A_CALL = 2000


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[str]
    labels: dict[str, float]  # for each attribute in the request, the probability of the value asked for
    receipt: dict[str, Any]
    pins: list[dict[str, Any]] = field(default_factory=list)  # each `word`, its `position`, and its `start` and `end`
    asked_labels: dict[str, str] = field(default_factory=dict)
    real: bool = False  # it is the corpus's own
    source: dict[str, Any] | None = None  # of a real one: its file, line, document, credit and licence

    def __str__(self) -> str:
        return self.text


class Answer(NamedTuple):
    sentences: list[Sentence]
    shortfall: str | None  # why there are fewer than were asked for


class Service:
    """The inside of `Generator`, for wordpin's own commands and stages."""

    def __init__(
        self,
        writer: Writer,
        digest: str,
        reranker: str | None = None,
        manifest: Manifest | None = None,
        root: Path | None = None,
    ) -> None:
        """`root` is the project that holds the model's corpus, if one is at hand."""
        self.writer, self.digest, self.manifest, self.root = writer, digest, manifest, root
        self._reranker, self.reranker_facts = None, dict[str, Any]()
        if reranker:
            files = find_model(reranker)
            self._reranker = CausalModel(files).fluency
            self.reranker_facts = {"reranker": reranker, "reranker_sha256": files.weights}

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str],
        reranker: str | None = None,
        key: str | os.PathLike[str] | None = None,
        device: Device = "auto",
    ) -> Self:
        if str(model).startswith(HUB_PREFIX):
            if key is not None:
                raise UserError("A Hugging Face model has no signature of wordpin's, so it is refused under a key.")
            from wordpin.generator.hub_model import load_hub_model  # transformers takes seconds to import

            return cls(*load_hub_model(str(model).removeprefix(HUB_PREFIX), device), reranker)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(model).expanduser()
            if str(model).startswith(REGISTRY_PREFIX):
                from wordpin.lineage.registry import download_bundle  # MLflow takes seconds to import

                folder = download_bundle(str(model), Path(temporary, "download"))
            if key is not None:
                folder = verified_copy(folder, key, Path(temporary, "copy"), str(model))
            bundle = Bundle.load(folder, device)
        return cls.of(bundle, reranker, project_of(Path(model).expanduser(), bundle.manifest.corpus))

    @classmethod
    def of(cls, bundle: Bundle, reranker: str | None = None, root: Path | None = None) -> Self:
        return cls(bundle.writer, bundle.manifest.digest, reranker, bundle.manifest, root)

    @cached_property
    def corpus(self) -> "RealSentences":
        if not self.manifest or not self.root:
            raise UserError("Real sentences come from the model's corpus, so work in the project that built it.")
        from wordpin.generator.real import RealSentences  # polars takes a moment to import

        return RealSentences(self.root, self.manifest, self.writer)

    def constraints_of(self, request: Request) -> Constraints:
        return registry.parse(request.values, self.writer.scope)

    def check(self, request: Request) -> list[str]:
        """Refuses a request that cannot be met. Returns warnings."""
        constraints, real = self.constraints_of(request), request.values.get("real")
        has_real = real and any(self._real(request))
        try:
            return [] if real == "only" else self.writer.check(constraints)
        except UserError:
            if not has_real:
                raise
            return []

    def answer(self, request: Request, version: int = RULES_VERSION) -> Answer:
        """`version` is that of a receipt's rules. Version 1 did not read the finished text again."""
        sentences, real, cause = list[Sentence](), request.values.get("real"), "The corpus has no more."
        try:
            checkpoint()
            for sentence in itertools.islice(self._real(request), request.n) if real else ():
                sentences.append(sentence)
            if len(sentences) < request.n and real != "only":
                # What the writer writes, and its receipts, are the same as without `real`.
                own = replace(request, values={key: value for key, value in request.values.items() if key != "real"})
                cause = self._write(own, version, sentences)
        except OutOfTimeError:
            cause = "The time limit was reached."
        except UserError as error:
            if not sentences:
                raise
            cause = str(error)
        summary = f"Found {len(sentences)} of {request.n} sentences. {cause} Loosen the request, or ask for fewer."
        return Answer(sentences, summary if len(sentences) < request.n else None)

    def results(self, requests: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """One call of a server, as plain data."""
        checked, notes, lists = [Request.of(given) for given in requests], list[list[str]](), ListsOnce()
        if sum(request.n for request in checked) > MAX_SENTENCES_A_CALL:
            raise UserError(f"One call may ask for {MAX_SENTENCES_A_CALL:,} sentences at most.")
        for request in checked:
            try:
                checkpoint()
                notes.append(self.check(request))
            except OutOfTimeError:  # its answer will say so
                notes.append([])
        return [
            {
                "sentences": lists.rows(map(vars, sentences)),
                "shortfall": shortfall,
                **({"warnings": own} if own else {}),
            }
            for own, (sentences, shortfall) in zip(notes, map(self.answer, checked), strict=True)
        ]

    def _real(self, request: Request) -> Iterator[Sentence]:
        constraints = registry.parse(request.values | {"allow_copies": True}, self.writer.scope)
        for index, (text, labels, source) in enumerate(self.corpus.find(constraints)):
            yield replace(self._sentence(text, labels, constraints, request, index), real=True, source=source)

    def _write(self, request: Request, version: int, sentences: list[Sentence]) -> str:
        """Adds to `sentences` until there are enough. Returns what became of the drafts."""
        constraints = version1.parse(request.values, self.writer) if version == 1 else self.constraints_of(request)
        drafting: Drafting = self.writer.draft(constraints, request.seed)
        real = [sentence.tokens for sentence in sentences]

        def text_of(draft: Draft) -> str:
            return typeset(draft.text, constraints.scope.tokeniser.language)

        def fault_of(draft: Draft) -> str | None:
            return None if version == 1 else constraints.fault(text_of(draft), draft.labels)

        for index, draft in enumerate(search(drafting, fault_of, self.writer.rules, self._reranker)):
            sentence = self._sentence(text_of(draft), draft.labels, constraints, request, index)
            if sentence.tokens not in real:
                sentences.append(replace(sentence, tokens=draft.tokens) if version == 1 else sentence)
            if len(sentences) == request.n:
                break
        causes = "; ".join(f"{count:,} {fault}" for fault, count in drafting.tally.faults.most_common())
        return f"Of {drafting.tally.drafted:,} drafts, {causes}."

    def _sentence(
        self, text: str, labels: dict[str, float], constraints: Constraints, request: Request, index: int
    ) -> Sentence:
        candidate = constraints.candidate(text, labels)
        return Sentence(
            text,
            candidate.tokens,
            {attribute: round(probability, 4) for attribute, probability in labels.items()},
            receipt_of(self.digest, self.writer, request, index, self.reranker_facts),
            constraints[Words].places(text, candidate),
            dict(constraints[Labels].values),
        )
