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
        """Loads a model from a bundle's folder, a URI such as models:/movies@champion, or hf:NAME on Hugging Face.

        `reranker` names a Hugging Face causal language model whose score joins the ranking. With `key`, the PEM file of
        a public key, only a bundle that is signed with it is loaded. `device` is "cpu", "cuda", or "auto", which takes
        a GPU if there is one.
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
        """Returns up to `n` sentences that meet every constraint.

        If there are fewer, a `ShortfallWarning` says why. A request that is invalid or cannot be met raises ValueError.

        `words` maps each word, phrase or set of alternatives ("run|runs|ran") to its position, counted from 1, or to
        None for anywhere. It may also be a list such as ["music@3", "special effects"]. `others` takes the remaining
        keys of a request, such as `inflect=True` and `starts_with="The"`. docs/guides/generating.md describes them all.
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
        """Answers several requests together, which is faster than calling `generate` for each.

        Each request has the keys of `generate`. Each answer has `sentences` and `shortfall`, as plain data.
        """
        return self._service.results(requests_of_call(requests))
