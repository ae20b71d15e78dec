"""The Python interface. The MLflow model goes through it too."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

from wordpin.errors import ShortfallWarning
from wordpin.generation.request import Request
from wordpin.generation.sentence import Sentence
from wordpin.generation.service import Service, requests_of_call
from wordpin.loading import load_service
from wordpin.models.training.settings import Device

__all__ = ["Generator", "Sentence"]


class Generator:
    """Writes sentences that meet every constraint. Make one with `load`; threads may share it."""

    def __init__(self, _service: Service) -> None:
        self._service = _service

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str],
        *,
        reranker: str | None = None,
        key: str | os.PathLike[str] | None = None,
        device: Device = "auto",
    ) -> Self:
        """`model` is a bundle's folder, a URI such as models:/movies@champion, or hf:NAME for a Hugging Face model.

        `reranker` names a Hugging Face causal language model whose score joins the ranking.
        With `key`, a public key's PEM file, only a bundle that it has signed is loaded.
        `device` is "cpu", "cuda", or "auto", which takes a card if there is one.
        """
        return cls(load_service(model, reranker, key, device))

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
        **others: Any,
    ) -> list[Sentence]:
        """Up to `n` sentences; a `ShortfallWarning` says why if there are fewer. ValueError refuses a request.

        `words` maps each word, phrase or "run|runs|ran" to its position from 1, or to None for anywhere.
        It may also be a list such as ["music@3", "special effects"].
        `others` takes the remaining keys of docs/generator.md, such as `inflect=True` and `starts_with="The"`.
        """
        given = {"words": words, "length": length, "labels": labels, "ban": ban, "allow": allow, **others}
        request = Request.of({**given, "allow_copies": allow_copies, "n": n, "seed": seed})
        for warning in self._service.check(request):
            warnings.warn(warning, stacklevel=2)
        answer = self._service.answer(request)
        if answer.warning:
            warnings.warn(answer.warning, stacklevel=2)
        if answer.shortfall:
            warnings.warn(answer.shortfall, ShortfallWarning, stacklevel=2)
        return answer.sentences

    def answer(self, requests: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """For lists and servers: the requests are written together, which is faster than one by one.

        Each has the keys of `generate`, and gets `sentences` and `shortfall` as plain data.
        """
        return self._service.results(requests_of_call(requests))
