"""Asks an OpenAI-compatible server for chat completions, many at a time.

Servers differ in the options that they accept. An option that a server refuses is left out from then on, and if it
gives too few choices, the rest are asked for again.
"""

import asyncio
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ValidationError

from wordpin.errors import SetupError, TransientError
from wordpin.generation.writers.endpoint.environment import ADDRESS, CONCURRENCY, number_in, redacted
from wordpin.generation.writers.endpoint.failures import (
    BAD_REQUEST,
    LostRoundError,
    explained,
    is_about_the_prompt,
    quoted,
)

if TYPE_CHECKING:  # it takes a second to import, and `replay` sends nothing
    import openai

# The options that may be dropped, in that order, each with a pattern for its name in a server's error.
OPTIONAL = {
    "reasoning_effort": "reasoning.effort|think(?:ing)?",
    "chat_template_kwargs": "chat_template_kwargs",
    "n": "n|n_cmpl|completion choice",
    "logprobs": "logprobs",
    "top_logprobs": "top_logprobs",
    "grammar": "grammar",
    "structured_outputs": "structured_outputs|grammar",
    "temperature": "temperature",
    "max_tokens": "max_tokens",
}
GRAMMAR_OPTIONS = {"grammar", "structured_outputs"}
MOST_LOST_IN_A_ROW = 40  # rounds, after which the fault is not the prompts', and the job stops with its progress kept
OLLAMA = "library"  # the owner of the models in its own library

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
    reasoning_content: str | None = None  # llama.cpp's name
    reasoning: str | None = None  # Ollama's and vLLM's


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _LogProbs | None = None


class _Reply(BaseModel):
    """The fields of a reply that are used. They are validated here, since the `openai` client does not do so."""

    choices: list[_Choice] | None = None
    error: Any = None
    model: str | None = None


class _Model(BaseModel):
    id: str
    owned_by: str | None = None


class _Models(BaseModel):
    data: list[_Model]


class Endpoint:
    def __init__(self, name: str | None) -> None:
        """`name` is the model. If it is None, the server must list exactly one."""
        self.name, self.concurrency = name, int(number_in(CONCURRENCY, 8))
        self._places, self._connecting = asyncio.Semaphore(self.concurrency), asyncio.Lock()
        self._connected: openai.AsyncOpenAI | None = None
        self._model, self._software = name or "", ""
        self._refused: set[str] = set()
        self._most_choices: int | None = None
        self._has_worked = self._thinks = False
        self._is_settled = False  # whether a request has worked with every option that is not known to be refused
        self._lost_in_a_row = 0

    def complete(
        self, messages: Messages, count: int, temperature: float, max_tokens: int, grammar: str | None
    ) -> Future[list[Completion]]:
        """Asks for `count` completions in the background. Cancelling the future closes its connections.

        The future raises `LostRoundError` if the server fails for this prompt alone.
        """
        options = {"temperature": temperature, "max_tokens": max_tokens, "logprobs": True, "top_logprobs": 1}
        return asyncio.run_coroutine_threadsafe(self._complete(messages, count, options, grammar), _event_loop())

    async def _complete(
        self, messages: Messages, count: int, options: dict[str, Any], grammar: str | None
    ) -> list[Completion]:
        import openai

        try:
            client = await self._client()
            completions = await self._choices(client, messages, count, options | self._steering(grammar))
            self._lost_in_a_row = 0
            return completions
        except LostRoundError as error:
            self._lost_in_a_row += not error.is_out_of_tokens
            if self._lost_in_a_row < MOST_LOST_IN_A_ROW:
                raise
            failure: Exception = TransientError(
                f"The endpoint has failed for {MOST_LOST_IN_A_ROW} prompts in a row: {error}"
            )
        except openai.OpenAIError as error:
            failure = explained(error, self._model)
        raise failure  # out here, since the client's error may hold the key, and would be chained to it

    async def _client(self) -> "openai.AsyncOpenAI":
        from wordpin.generation.writers.endpoint.connection import new_client

        async with self._connecting:
            if not self._connected:
                client = new_client()
                self._choose(await _models_of(client))
                self._connected = client
        return self._connected

    def _choose(self, models: list[_Model]) -> None:
        if not self.name and len(models) != 1:
            listed = ", ".join(model.id for model in models[:20]) or "none"
            raise SetupError(f"Set generator.endpoint.model in params.yaml. The endpoint lists: {redacted(listed)}.")
        self._model = self.name or models[0].id
        # llama.cpp answers to any name.
        own = [model for model in models if model.id == self._model] or models
        self._software = next((model.owned_by or "" for model in own), "")

    def _steering(self, grammar: str | None) -> dict[str, Any]:
        """Returns the options that give this kind of server a grammar, and that switch a model's thinking off."""
        ways: dict[str, dict[str, Any]] = {
            "llamacpp": {"grammar": grammar},
            "vllm": {"structured_outputs": {"grammar": grammar}},
        }
        if self._software in ways:
            return (ways[self._software] if grammar else {}) | {"chat_template_kwargs": {"enable_thinking": False}}
        return {"reasoning_effort": "none"} if self._thinks or self._software == OLLAMA else {}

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
        """Sends one request. If the server refuses an option, drops it and tries again.

        Until the options are settled, a refusal that names no option drops one after another.
        """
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
                    named, is_bad = _named_in(refusal, left), refusal.status_code in BAD_REQUEST
                    if self._is_settled:  # a prompt that overflows the context is blamed on max_tokens
                        named = [option for option in named if option in ("n", *GRAMMAR_OPTIONS, "reasoning_effort")]
                    if is_about_the_prompt(refusal) or (is_bad and self._is_settled and not named):
                        raise LostRoundError(quoted(refusal.body)) from None
                    if not named and not (left and is_bad):
                        raise
                    causes.update(named[:1])
                    given_up.append((named or left)[0])
        # Remember the options that were blamed, and the last one dropped. Grammars are retried: the next may fit.
        self._refused |= causes.union(given_up[-1:]) - GRAMMAR_OPTIONS
        completions = self._completions(response.content, sent)
        self._is_settled |= self._refused.union(GRAMMAR_OPTIONS).issuperset(given_up)
        return completions

    def _completions(self, body: bytes, sent: dict[str, Any]) -> list[Completion]:
        reply = _Reply()
        with suppress(ValidationError):
            reply = _Reply.model_validate_json(body)
        if reply.error and not reply.choices:
            if self._has_worked:
                raise LostRoundError(quoted(reply.error))
            raise SetupError(f"The endpoint answers with an error ({quoted(reply.error)}). Check {ADDRESS}.")
        if "choices" not in reply.model_fields_set:
            if self._has_worked:
                raise LostRoundError("its reply was cut off, or is no chat completion")
            raise SetupError(f"The endpoint's answer is no chat completion. Does {ADDRESS} end in /v1?")
        self._has_worked = True
        return [self._completion(choice, reply.model, sent) for choice in reply.choices or []]

    def _completion(self, choice: _Choice, model: str | None, sent: dict[str, Any]) -> Completion:
        message = choice.message or _Message()
        thought = message.reasoning_content or message.reasoning or ""
        self._thinks |= bool(thought)
        # vLLM's log-probabilities come after the grammar's mask, so a word that was forced in looks certain.
        tokens = choice.logprobs.content if choice.logprobs and "structured_outputs" not in sent else None
        return Completion(
            # If a chat template opens a thought whatever it is told, llama.cpp reports the grammar's sentence as one.
            text=message.content or (thought if "grammar" in sent else ""),
            is_cut_off=choice.finish_reason in ("length", "content_filter"),
            log_probs=[token.logprob or 0 for token in tokens or []],
            model=redacted(model or self._model),
        )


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


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Returns an event loop that runs in a daemon thread, so that Ctrl-C does not wait for answers."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="wordpin-endpoint", daemon=True).start()
    return loop
