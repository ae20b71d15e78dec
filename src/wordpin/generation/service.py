"""A loaded generator. It parses each request, searches for its sentences, and gives each of them a receipt."""

import itertools
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import torch

from wordpin.calls import Call, OutOfTimeError, current_call, stop_if_over
from wordpin.console import say
from wordpin.corpus.removed import Removed
from wordpin.errors import SetupError, TransientError, UserError
from wordpin.generation.bundle import Bundle
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Constraints, ModelInfo
from wordpin.generation.exclusions import (
    CurrentExclusions,
    Exclusions,
    current_exclusions,
    exclusions_of,
    exclusions_since,
)
from wordpin.generation.loop import SearchLoop, SearchTask
from wordpin.generation.receipts import ListsOnce, receipt_of
from wordpin.generation.request import Request
from wordpin.generation.search import Search
from wordpin.generation.sentence import Answer, Sentence, sentence_of
from wordpin.generation.substitution import Substitution
from wordpin.generation.writers.base import Writer, misspelt_words
from wordpin.generation.writers.bundling import load_without_bundle
from wordpin.generation.writers.registry import is_standalone
from wordpin.inference.critic.critic import Critic, load_critic
from wordpin.inference.hub.files import find_model
from wordpin.inference.hub.judges import CausalModel
from wordpin.lineage.manifest import Manifest, digest_of
from wordpin.lineage.signing import verified_copy
from wordpin.models.training.settings import Device
from wordpin.paths import project_of

if TYPE_CHECKING:
    from wordpin.generation.real import RealSentences

T = TypeVar("T")
R = TypeVar("R")
MAX_SENTENCES_A_CALL = 2000
LOOKAHEAD = 4  # batches of requests that are pending beyond the one whose answer is due
QUICK_WEIGHT = 0.5  # a request with few drafts takes less of a batch
OUT_OF_TIME = "The time limit was reached."
UNTAGGED = "Parts of speech are not checked. That needs the critic, which is for English, and must be switched on."


@dataclass
class _PendingRequest:
    """A request whose search has been started, and whose answer is not yet collected."""

    request: Request
    real: list[Sentence] = field(default_factory=list)
    search: Search | None = None
    task: SearchTask | None = None
    error: UserError | OutOfTimeError | None = None


class Service:
    """The implementation behind `Generator`, which wordpin's own commands and stages use directly."""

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
        self.folder: Path | None = None  # the bundle's folder, while it is open
        self._removed: tuple[CurrentExclusions | None, Removed] = None, Removed()
        self.loop = SearchLoop(writer.runtime, writer.batch_size)
        self.reranker = CausalModel(find_model(reranker)) if reranker else None
        self.reranker_facts: dict[str, Any] = {}
        if self.reranker:
            self.reranker_facts = {"reranker": reranker, "reranker_sha256": self.reranker.files.weights}

    @classmethod
    def load(cls, *arguments: Any, **options: Any) -> Self:
        """Opens a model as `opened` does, and returns a service that is ready to write."""
        with cls.opened(*arguments, **options) as service:
            service.prepare()
            return service

    def prepare(self) -> None:
        """Loads the critic and the exclusions, and checks an endpoint's address, so that a bad setup fails early."""
        if not self.writer.is_local:
            self.writer.check(registry.parse({}, self.writer.info))  # raises SetupError if no address is set
        _ = self.critic, self.removed_since()

    @classmethod
    @contextmanager
    def opened(
        cls,
        model: str | os.PathLike[str],
        reranker: str | None = None,
        key: str | os.PathLike[str] | None = None,
        device: Device = "auto",
        name: str | None = None,
    ) -> Iterator[Self]:
        """Opens a bundle's folder, or a model that needs no bundle. Messages call it `name`, if that is given.

        With a `key`, a verified copy of the bundle is loaded, which stays on disk until the block ends.
        """
        if is_standalone(str(model)):
            if key is not None:
                raise UserError(f"{model} has no signature of wordpin's, so it is refused under a key.")
            writer, facts = load_without_bundle(str(model), device)
            yield cls(writer, digest_of(facts), reranker)
            return
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(model).expanduser()
            if key is not None:
                folder = verified_copy(folder, key, Path(temporary, "copy"), name or str(model))
            bundle = Bundle.load(folder, device)
            service = cls.of(bundle, reranker, project_of(Path(model).expanduser(), bundle.manifest.corpus))
            service.folder = folder
            yield service

    @classmethod
    def of(cls, bundle: Bundle, reranker: str | None = None, root: Path | None = None) -> Self:
        return cls(bundle.writer, bundle.manifest.digest, reranker, bundle.manifest, root)

    @cached_property
    def corpus(self) -> "RealSentences":
        if not self.manifest or not self.root:
            raise UserError("Real sentences come from the model's corpus, so work in the project that built it.")
        from wordpin.generation.real import RealSentences  # polars takes a moment to import

        return RealSentences(self.root, self.manifest)

    @cached_property
    def critic(self) -> Critic | None:
        """The critic, or None if it is switched off, cannot be downloaded, or the model is not for English.

        It is loaded on first use, so that `replay` can set it to None for a receipt that names no critic. If the
        download fails, sentences are still written, without a `sense` score, so that a bundle works offline.
        """
        try:
            return self._load_critic()
        except TransientError as error:
            say(f"wordpin: Sentences are not checked for sense, and will be poorer. {error}")
            return None

    def require_critic(self) -> None:
        """Loads the critic for work that relies on it. Raises TransientError if it is on but cannot be downloaded."""
        self.critic = self._load_critic()

    def _load_critic(self) -> Critic | None:
        device = self.writer.runtime.device if self.writer.runtime else torch.device("cpu")  # the one in the receipt
        return load_critic(device) if self.writer.info.is_english else None

    @property
    def info(self) -> ModelInfo:
        return replace(
            self.writer.info,
            critic=self.critic,
            excluded_documents=self.excluded_documents,
            holds_removed_since=lambda tokens: self.removed_since().is_in(tokens),
        )

    def removed_since(self) -> Removed:
        """Returns the text that the project has excluded since the model was built."""
        if not self.root or not self.manifest:
            return Removed()
        if (current := current_exclusions(self.root, self.manifest.corpus)) is not self._removed[0]:
            added = current.exclusions.beyond(exclusions_of(self.manifest)).excluded
            by_hand = [entry for entry in added if entry not in current.forgotten]
            keys = current.keys | (self.corpus.keys_of_excluded(by_hand) if by_hand else set())
            self._removed = current, Removed.of(keys)
        return self._removed[1]

    def excluded_documents(self) -> frozenset[int]:
        """Returns the ids of the documents that the project has excluded since the model was built."""
        since = exclusions_since(self.root, self.manifest) if self.root and self.manifest else Exclusions()
        ids = [re.fullmatch("doc-([0-9a-f]{16})", entry) for entry in since.excluded]  # as `forget` writes them
        if all(ids) and not since.personal:
            return frozenset(int(found[1], 16) for found in ids if found)
        return self.corpus.excluded_documents()

    def constraints_of(self, request: Request) -> Constraints:
        return registry.parse(request.values, self.info)

    def check(self, request: Request) -> list[str]:
        """Returns warnings about a request, or raises UserError if it cannot be met."""
        real = request.values.get("real")
        if real:
            _ = self.corpus  # raises UserError if the corpus is not at hand
        warnings = [UNTAGGED] if request.values.get("pos") and not self.critic else []
        warnings += misspelt_words(self.constraints_of(request))
        if real and request.values.get("meaning"):
            warnings.append("Real sentences are not chosen by their word's meaning.")
        if real == "only":
            return warnings
        try:
            return warnings + self.writer.check(registry.parse_for_writing(request.values, self.info))
        except UserError:
            if not (real and any(self._real(request))):
                raise
            return warnings

    def answer(self, request: Request) -> Answer:
        [answer] = self.answers([request])
        if answer.refusal:
            raise answer.refusal
        return answer

    def answers(self, requests: Iterable[Request]) -> Generator[Answer, None, None]:
        """Yields the answers in the requests' order. Later requests share batches with the one that is due."""
        call, pending = current_call() or Call(), deque[_PendingRequest]()
        upcoming = (self._begin(request, call) for request in requests)
        try:
            while True:
                pending.extend(itertools.islice(upcoming, LOOKAHEAD * self.loop.batch_size - len(pending)))
                if not pending:
                    return
                answer = self._finish(pending[0])
                pending.popleft()
                yield answer
        finally:
            for task in (each.task for each in pending if each.task):
                self.loop.cancel(task)

    def results(self, requests: list[Request]) -> list[dict[str, Any]]:
        """Answers the requests of one API call, as plain data. Raises UserError if any is refused."""
        notes, lists, results = _for_each(self._warnings, requests), ListsOnce(), list[dict[str, Any]]()
        with closing(self.answers(requests)) as answers:
            for warnings, answer in zip(notes, answers, strict=True):
                if answer.refusal:
                    raise _naming_request(answer.refusal, len(results), len(requests))
                results.append({"sentences": lists.rows(map(vars, answer.sentences)), "shortfall": answer.shortfall})
                if answer.warning:
                    warnings.append(answer.warning)
                if warnings:
                    results[-1]["warnings"] = warnings
        return results

    def _warnings(self, request: Request) -> list[str]:
        try:
            stop_if_over()
            return self.check(request)
        except OutOfTimeError:  # its answer will say so
            return []

    def _begin(self, request: Request, call: Call) -> _PendingRequest:
        """Finds the real sentences that a request asks for, and submits a search for the rest."""
        pending, real = _PendingRequest(request), request.values.get("real")
        try:
            stop_if_over()
            for sentence in itertools.islice(self._real(request), request.n) if real else ():
                pending.real.append(sentence)
            if (wanted := request.n - len(pending.real)) and real != "only":
                constraints = registry.parse_for_writing(request.values, self.info)
                reranker = self.reranker.fluency if self.reranker else None
                substitution = Substitution.of(request.values, self.info) if self.writer.info.stand_ins else None
                pending.search = Search(self.writer, constraints, request.seed, reranker, substitution)
                steps = pending.search.steps(wanted, [each.tokens for each in pending.real])
                pending.task = self.loop.submit(steps, call, QUICK_WEIGHT if constraints.plan.effort == "quick" else 1)
        except (UserError, OutOfTimeError) as error:
            pending.error = error
        return pending

    def _finish(self, pending: _PendingRequest) -> Answer:
        """Waits for the request's search, and returns its answer."""
        request, search, sentences, error = pending.request, pending.search, pending.real, pending.error
        if search and pending.task:
            try:
                self.loop.wait(pending.task)
            except SetupError:
                raise
            except (UserError, OutOfTimeError) as raised:
                error = raised
            # What the writer writes, and its receipts, are the same as without `real`.
            own = replace(request, values={key: value for key, value in request.values.items() if key != "real"})
            for index, scored in search.found:
                receipt = self._receipt(own, index) | (scored.draft.facts or {})
                sentences.append(sentence_of(scored.candidate, search.constraints, receipt))
        if len(sentences) == request.n:
            return Answer(sentences, None)
        if isinstance(error, UserError) and not sentences:
            return Answer([], str(error), error)
        found = f"Found {len(sentences)} of {request.n} sentences."
        if isinstance(error, OutOfTimeError):
            return Answer(sentences, f"{found} {OUT_OF_TIME}")
        cause = error or (search.outcome if search else "The corpus has no more.")
        return Answer(sentences, f"{found} {cause} Loosen the request{', or ask for fewer' if sentences else ''}.")

    def _real(self, request: Request) -> Iterator[Sentence]:
        constraints = registry.parse(request.values | {"allow_copies": True}, self.info)
        found = self.corpus.find(constraints, self.writer.rules, poor_too=request.values["real"] == "only")
        for index, (candidate, source) in enumerate(found):
            yield replace(sentence_of(candidate, constraints, self._receipt(request, index)), real=True, source=source)

    def _receipt(self, request: Request, index: int) -> dict[str, Any]:
        critic = {"critic": self.critic.digest} if self.critic else {}
        return receipt_of(self.digest, self.writer, request, index, self.reranker_facts | critic)


def requests_of_call(given: Iterable[Mapping[str, Any]]) -> list[Request]:
    """Validates the requests of one API call, and the total number of sentences that they ask for."""
    requests = _for_each(Request.of, list(given))
    if sum(request.n for request in requests) > MAX_SENTENCES_A_CALL:
        raise UserError(f"One call may ask for {MAX_SENTENCES_A_CALL:,} sentences at most.")
    return requests


def _for_each(action: Callable[[T], R], requests: list[T]) -> list[R]:
    done = list[R]()
    try:
        done.extend(map(action, requests))
    except UserError as error:
        raise _naming_request(error, len(done), len(requests)) from None
    return done


def _naming_request(error: UserError, index: int, count: int) -> UserError:
    """Adds the request's place in the call to an error, unless it is the only one, or the set-up is at fault."""
    return error if count == 1 or isinstance(error, SetupError) else UserError(f"requests[{index}]: {error}")
