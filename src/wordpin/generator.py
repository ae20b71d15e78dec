"""The Python interface: `Generator` loads a model and writes sentences. The MLflow model uses it too."""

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
    """Writes sentences that meet every constraint. Create one with `load`. Several threads may share it."""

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
        """Loads a model and returns a generator that is ready to write.

        Args:
            model: A bundle's folder, a registry URI such as "models:/movies@champion", "builtin:starter" for the
                writer that needs no corpus, "hf:NAME" for an untuned Hugging Face model, or
                "openai:NAME" for a model behind an OpenAI-compatible server.
            reranker: A Hugging Face causal language model, whose fluency score is added to the ranking of drafts.
            key: The PEM file of a public key. If it is given, the bundle must carry that key's signature.
            device: "cpu", "cuda", or "auto", which uses a GPU if there is one.

        Raises:
            ValueError: The model is missing, damaged, or not signed with the key.
            wordpin.errors.TransientError: A file that the model needs could not be downloaded.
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
        """Writes sentences for one request. Positions and lengths count tokens from 1, and punctuation is a token.

        Args:
            words: The words that must appear. Each is a word, a phrase, or alternatives such as "run|runs|ran". Give
                one, a list such as ["music@3", "special effects"], or a mapping from each to its position or None.
            length: The exact length, or the shortest and the longest. The default is the model's usual range.
            labels: The value that each attribute must have, such as {"sentiment": "positive"}.
            ban: Words and phrases that must not appear.
            allow: The only words that may appear, besides `words` and punctuation.
            allow_copies: Whether a sentence may repeat a training sentence, or a rare span of one.
            n: The number of sentences, from 1 to 1,000. A larger number only adds sentences to the end of the list.
            seed: With a local model on one machine, the same request and seed give the same sentences.
            **others: The other keys of a request, such as `inflect=True` and `starts_with="The"`.

        Returns:
            Up to `n` sentences. If there are fewer, a `ShortfallWarning` says why.

        Raises:
            ValueError: The request is malformed or cannot be met, for example because a word is both pinned and banned.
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
        """Writes sentences for several requests in shared batches, which is faster than one request at a time.

        Args:
            requests: Mappings whose keys are the arguments of `generate`. Together they may ask for 2,000 sentences.

        Returns:
            One dict for each request, in order. `sentences` holds each `Sentence` as a dict, `shortfall` says why there
            are fewer than were asked for or is None, and `warnings` is present if there are any.

        Raises:
            ValueError: One of the requests is malformed or cannot be met, or they ask for too many sentences.
        """
        return self._service.results(requests_of_call(requests))
