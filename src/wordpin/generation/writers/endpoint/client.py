"""Asks an OpenAI-compatible server for chat completions, many at a time.

Servers differ in the options that they accept. An option that a server refuses is left out from then on, and if it
gives too few choices, the rest are asked for again. The `openai` client retries time-outs, rate limits and server
errors, and honours Retry-After. No error message from this module contains the API key.
"""

import asyncio
import os
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ValidationError

from wordpin.errors import SetupError, TransientError

if TYPE_CHECKING:  # it takes a second to import, and `replay` sends nothing
    import openai

ADDRESS, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
CONCURRENCY, TIMEOUT = "WORDPIN_ENDPOINT_CONCURRENCY", "WORDPIN_ENDPOINT_TIMEOUT"
RETRIES = 6
NO_KEY = "none"  # the client requires a key, although a local server seldom does
# The options that may be dropped, in that order, each with a pattern for its name in a server's error.
OPTIONAL = {
    "n": "n|n_cmpl|completion choice",
    "logprobs": "logprobs",
    "top_logprobs": "top_logprobs",
    "grammar": "grammar",
    "structured_outputs": "structured_outputs|grammar",
    "temperature": "temperature",
    "max_tokens": "max_tokens",
}
GRAMMAR_OPTIONS = {"grammar", "structured_outputs"}

Messages = list[dict[str, str]]


class Completion(NamedTuple):
    text: str
    is_cut_off: bool
    log_probs: list[float]  # one for each token; empty if the server gives none
    model: str  # as the server reported it


class _Token(BaseModel):
    logprob: float | None = None


class _LogProbs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _LogProbs | None = None


class _Reply(BaseModel):
    """The fields of a reply that are used. They are validated here, since the `openai` client does not do so."""

    choices: list[_Choice] | None
    model: str | None = None


class _Model(BaseModel):
    id: str
    owned_by: str | None = None


class _Models(BaseModel):
    data: list[_Model]


class Endpoint:
    def __init__(self, name: str | None) -> None:
        """`name` is the model. If it is None, the server must list exactly one."""
        self.name, self.concurrency = name, int(_number(CONCURRENCY, 8))
        self._places, self._connecting = asyncio.Semaphore(self.concurrency), asyncio.Lock()
        self._connected: openai.AsyncOpenAI | None = None
        self._model, self._software = name or "", ""
        self._refused: set[str] = set()
        self._most_choices: int | None = None

    def complete(
        self, messages: Messages, count: int, temperature: float, max_tokens: int, grammar: str | None
    ) -> Future[list[Completion]]:
        """Asks for `count` completions in the background. Cancelling the future closes its connections."""
        options = {"temperature": temperature, "max_tokens": max_tokens, "logprobs": True, "top_logprobs": 1}
        return asyncio.run_coroutine_threadsafe(self._complete(messages, count, options, grammar), _event_loop())

    async def _complete(
        self, messages: Messages, count: int, options: dict[str, Any], grammar: str | None
    ) -> list[Completion]:
        import openai

        try:
            client = await self._client()
            return await self._choices(client, messages, count, options | self._steering(grammar))
        except openai.OpenAIError as error:
            failure = _explained(error, self._model)
        raise failure  # out here, since the client's error may hold the key, and would be chained to it

    async def _client(self) -> "openai.AsyncOpenAI":
        import openai

        async with self._connecting:
            if not self._connected:
                client = openai.AsyncOpenAI(
                    base_url=address(), api_key=_key() or NO_KEY, timeout=_number(TIMEOUT, 300), max_retries=RETRIES
                )
                self._choose(await _models_of(client))
                self._connected = client
        return self._connected

    def _choose(self, models: list[_Model]) -> None:
        if not self.name and len(models) != 1:
            listed = ", ".join(model.id for model in models[:20]) or "none"
            raise SetupError(f"Set generator.endpoint.model in params.yaml. The endpoint lists: {_hidden(listed)}.")
        self._model = self.name or models[0].id
        # llama.cpp answers to any name.
        own = [model for model in models if model.id == self._model] or models
        self._software = next((model.owned_by or "" for model in own), "")

    def _steering(self, grammar: str | None) -> dict[str, Any]:
        ways: dict[str, dict[str, Any]] = {
            "llamacpp": {"grammar": grammar},
            "vllm": {"structured_outputs": {"grammar": grammar}},
        }
        return ways.get(self._software, {}) if grammar else {}

    async def _choices(
        self, client: "openai.AsyncOpenAI", messages: Messages, count: int, options: dict[str, Any]
    ) -> list[Completion]:
        """Returns `count` completions, in several requests if the server limits how many it gives at once."""
        asked = min(count, self._most_choices or count)
        if asked < count:
            sizes = [min(asked, count - done) for done in range(0, count, asked)]
            parts = [asyncio.ensure_future(self._choices(client, messages, size, options)) for size in sizes]
            try:
                return [each for part in await asyncio.gather(*parts) for each in part]
            finally:
                for task in parts:
                    task.cancel()
        found = await self._asked(client, messages, options | ({"n": count} if count > 1 else {}))
        if len(found) >= count:
            return found[:count]
        if not found:  # an empty answer is a wasted round, and says nothing of `n`
            return found
        self._most_choices = len(found)
        return found + await self._choices(client, messages, count - len(found), options)

    async def _asked(self, client: "openai.AsyncOpenAI", messages: Any, options: dict[str, Any]) -> list[Completion]:
        """Sends one request. If the server refuses it, drops one option after another and tries again."""
        import openai

        create = client.chat.completions.with_raw_response.create
        given_up, causes = list[str](), set[str]()
        async with self._places:
            while True:
                sent = _without(options, self._refused.union(given_up))
                try:
                    response = await create(model=self._model, messages=messages, extra_body=sent)
                    break
                except openai.APIStatusError as refusal:
                    left = [option for option in OPTIONAL if option in sent]
                    named = _named_in(refusal, left)
                    if not named and not (left and refusal.status_code in (400, 422)):
                        raise
                    causes.update(named[:1])
                    given_up.append((named or left)[0])
        # Remember the options that were blamed, and the last one dropped. Grammars are retried: the next may fit.
        self._refused |= causes.union(given_up[-1:]) - GRAMMAR_OPTIONS
        return self._completions(response.content)

    def _completions(self, body: bytes) -> list[Completion]:
        reply = None
        with suppress(ValidationError):
            reply = _Reply.model_validate_json(body)
        if not reply:
            raise SetupError(f"The endpoint's answer is no chat completion. Does {ADDRESS} end in /v1?")
        return [
            Completion(
                text=(choice.message and choice.message.content) or "",
                is_cut_off=choice.finish_reason in ("length", "content_filter"),
                log_probs=[token.logprob or 0 for token in (choice.logprobs and choice.logprobs.content) or []],
                model=_hidden(reply.model or self._model),
            )
            for choice in reply.choices or []
        ]


def address() -> str:
    """Returns the server's address. There is no default, so that no text leaves the machine by accident."""
    import httpx2

    given = os.environ.get(ADDRESS, "").strip()
    with suppress(httpx2.InvalidURL):
        if (url := httpx2.URL(given)).scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return given
    raise SetupError(f"Set {ADDRESS} to the endpoint's address, such as http://127.0.0.1:8080/v1. Nothing was sent.")


async def _models_of(client: "openai.AsyncOpenAI") -> list[_Model]:
    """Returns the server's models, or [] if it lists none. It retries little, so an unreachable server fails fast."""
    import openai

    with suppress(openai.APIStatusError, ValidationError):
        response = await client.with_options(max_retries=2).models.with_raw_response.list()
        return _Models.model_validate_json(response.content).data
    return []


def _without(options: dict[str, Any], refused: set[str]) -> dict[str, Any]:
    kept = {key: value for key, value in options.items() if key not in refused}
    if "logprobs" in refused:
        kept.pop("top_logprobs", None)
    if "max_tokens" in refused:  # OpenAI's reasoning models know only its newer name, and Ollama only the older
        kept["max_completion_tokens"] = options["max_tokens"]
    return kept


def _named_in(refusal: "openai.APIStatusError", options: list[str]) -> list[str]:
    """Returns the options that an error blames.

    OpenAI refuses logprobs with 403, and an older llama.cpp `n` with 500.
    """
    if refusal.status_code not in (400, 403, 422, 500):
        return []
    if refusal.param in options:
        return [refusal.param]
    return [option for option in options if re.search(rf"(?<![\w\\])(?:{OPTIONAL[option]})\b", refusal.message)]


def _explained(error: "openai.OpenAIError", model: str) -> SetupError | TransientError:
    import openai

    if isinstance(error, openai.APITimeoutError):
        return TransientError(f"The endpoint did not answer in time. Raise {TIMEOUT}, or lower {CONCURRENCY}.")
    if not isinstance(error, openai.APIStatusError):
        return TransientError(f"The endpoint cannot be reached. Check {ADDRESS}, and that its server is running.")
    if error.status_code == 401:  # its message may quote a part of the key
        return SetupError(f"The endpoint refuses the key (status 401). Check {KEY}.")
    said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    cause = f"status {error.status_code}: {_hidden(' '.join(str(said).split()))!r:.300}"
    if error.status_code == 429:
        return TransientError(f"The endpoint's rate limit or quota is used up ({cause}). Wait, or lower {CONCURRENCY}.")
    if error.status_code >= 500 or error.status_code in (408, 409):
        return TransientError(f"The endpoint keeps failing ({cause}).")
    return SetupError(f"The endpoint refuses to write with {model!r} ({cause}). Check that name, and {ADDRESS}.")


def _key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not re.fullmatch("[ -~]*", key):
        raise SetupError(f"{KEY} holds a character that no key has.")
    return key


def _hidden(text: str) -> str:
    """Redacts the API key. A short placeholder such as "ollama" stays, since it may be part of a model's name."""
    return text.replace(key, "[key]") if len(key := _key()) >= 8 else text


def _number(variable: str, default: float) -> float:
    with suppress(ValueError):
        if 1 <= (number := float(os.environ.get(variable) or default)) <= 10_000:
            return number
    raise SetupError(f"{variable} must be a number from 1 to 10,000.")


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Returns an event loop that runs in a daemon thread, so that Ctrl-C does not wait for answers."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="wordpin-endpoint", daemon=True).start()
    return loop
