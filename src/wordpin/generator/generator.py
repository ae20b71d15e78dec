"""The Python interface. The command line and the MLflow model both go through it."""

import itertools
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from wordpin.errors import ShortfallWarning, UserError
from wordpin.generator.bundle import Bundle
from wordpin.generator.receipts import receipt_of
from wordpin.generator.request import Request
from wordpin.generator.resolve import resolve
from wordpin.models.hub import CausalModel
from wordpin.text.detokenise import detokenise
from wordpin.writers.gru.encoded import Constraints
from wordpin.writers.gru.names import with_names
from wordpin.writers.gru.search import Search

REGISTRY_PREFIX = "models:/"
MAX_SENTENCES_A_CALL = 2000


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
    """A loaded bundle that answers requests. `Generator` is its public face."""

    def __init__(self, bundle: Bundle, reranker: str | None = None) -> None:
        self.bundle, self._reranker_name = bundle, reranker
        self._reranker = CausalModel(reranker) if reranker else None

    @classmethod
    def load(cls, model: str | os.PathLike[str], reranker: str | None = None) -> Self:
        if not str(model).startswith(REGISTRY_PREFIX):
            return cls(Bundle.load(Path(model).expanduser()), reranker)
        from wordpin.lineage.registry import download_bundle  # MLflow takes seconds to import

        with tempfile.TemporaryDirectory() as folder:
            return cls(Bundle.load(download_bundle(str(model), Path(folder))), reranker)

    def check(self, request: Request) -> Constraints:
        return resolve(request, self.bundle.author, self.bundle.attributes)

    def answer(self, request: Request) -> Answer:
        author, reranker = self.bundle.author, self._reranker
        rerank = (lambda drafts: reranker.fluency(list(map(self.text_of, drafts)))) if reranker else None
        search = Search(author, self.check(request), request.seed, rerank)
        sentences = [
            Sentence(
                self.text_of(draft.words),
                author.vocabulary.decode(draft.words),
                {attribute: round(probability, 4) for attribute, probability in draft.labels.items()},
                receipt_of(self.bundle.digest, request, index, self._reranker_name),
            )
            for index, draft in enumerate(itertools.islice(search.sentences(), request.n))
        ]
        if len(sentences) == request.n:
            return Answer(sentences, None)
        causes = "; ".join(f"{count:,} {fault}" for fault, count in search.faults.most_common())
        advice = "Loosen the request, or ask for fewer."
        return Answer(
            sentences,
            f"Found {len(sentences)} of {request.n} sentences. Of {search.drafted:,} drafts, {causes}. {advice}",
        )

    def text_of(self, words: Iterable[int]) -> str:
        return detokenise(
            with_names([self.bundle.author.vocabulary.written[word] for word in words], self.bundle.names)
        )


class Generator:
    """Writes sentences that meet every constraint. Make one with `load`; threads may share it."""

    def __init__(self, _service: Service) -> None:
        self._service = _service

    @classmethod
    def load(cls, model: str | os.PathLike[str], *, reranker: str | None = None) -> Self:
        """`model` is a bundle's folder or a URI such as models:/movies@champion.

        `reranker` names a Hugging Face causal language model, and needs `wordpin[pretrained]`.
        """
        return cls(Service.load(model, reranker))

    def generate(
        self,
        words: str | Iterable[str] | Mapping[str, int | None] | None = None,
        *,
        length: int | tuple[int, int] | None = None,
        labels: Mapping[str, str] | None = None,
        ban: str | Iterable[str] | None = None,
        allow: Iterable[str] | None = None,
        allow_copies: bool = False,
        n: int = 5,
        seed: int = 0,
    ) -> list[Sentence]:
        """Up to `n` sentences; a `ShortfallWarning` says why if there are fewer. ValueError refuses a request.

        `words` maps each word, phrase or "run|runs|ran" to its position from 1, or to None for anywhere.
        It may also be a list such as ["music@3", "special effects"].
        """
        given = {"words": words, "length": length, "labels": labels, "ban": ban, "allow": allow}
        answer = self._service.answer(Request.of({**given, "allow_copies": allow_copies, "n": n, "seed": seed}))
        if answer.shortfall:
            warnings.warn(answer.shortfall, ShortfallWarning, stacklevel=2)
        return answer.sentences

    def answer(self, requests: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """For servers. Each request has the keys of `generate`, and gets `sentences` and `shortfall` as plain data."""
        checked = [Request.of(given) for given in requests]
        if sum(request.n for request in checked) > MAX_SENTENCES_A_CALL:
            raise UserError(f"One call may ask for {MAX_SENTENCES_A_CALL:,} sentences at most.")
        for request in checked:
            self._service.check(request)
        answers = map(self._service.answer, checked)
        return [{"sentences": list(map(asdict, answer.sentences)), "shortfall": answer.shortfall} for answer in answers]
