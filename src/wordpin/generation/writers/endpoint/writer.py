"""Implements `Writer` for an endpoint. Its model may ignore the request, so the search's check does the real work."""

import hashlib
import json
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, median_low
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wordpin.console import say
from wordpin.generation.constraints.base import Constraints, ModelInfo
from wordpin.generation.writers.base import CorpusProfile, Draft, DraftCounts, Steps, unknown_words
from wordpin.generation.writers.endpoint.client import Completion, Endpoint
from wordpin.generation.writers.endpoint.environment import address
from wordpin.generation.writers.endpoint.examples import Examples
from wordpin.generation.writers.endpoint.failures import LostRoundError
from wordpin.generation.writers.endpoint.grammar import MOST_UNORDERED, grammar_of
from wordpin.generation.writers.endpoint.prompts import messages_for
from wordpin.generation.writers.endpoint.replies import has_stray_symbol, sentences_in
from wordpin.generation.writers.endpoint.settings import EndpointSettings
from wordpin.generation.writers.rules import EndpointRules
from wordpin.text.detokenise import detokenise

REMEMBERED = 9


@dataclass(kw_only=True)
class EndpointWriter:
    endpoint: Endpoint
    info: ModelInfo
    profile: CorpusProfile
    examples: Examples | None
    settings: EndpointSettings
    rules: EndpointRules
    # The extra tokens for reasoning with which the latest rounds succeeded. A request starts with their median, so
    # that one long thought raises no other request's limit.
    thinking_tokens: deque[int] = field(default_factory=lambda: deque([0], maxlen=REMEMBERED))
    reported: deque[str] = field(default_factory=lambda: deque(maxlen=REMEMBERED))  # the server's latest complaints
    is_local: ClassVar[bool] = False
    scored_at_most: ClassVar[int | None] = 0
    base: ClassVar[None] = None
    starter: ClassVar[None] = None
    runtime: ClassVar[None] = None
    device_name: ClassVar[str] = "none"

    @property
    def max_kept_per_round(self) -> int:
        return math.ceil(self.rules.kept_share * self.settings.drafts)

    @property
    def batch_size(self) -> int:
        return self.endpoint.concurrency

    def check(self, constraints: Constraints) -> list[str]:
        address()
        return unknown_words(constraints)

    def draft(self, constraints: Constraints, seed: int) -> "EndpointDrafting":
        return EndpointDrafting(self, constraints, seed)

    def bits(self, texts: list[str]) -> NDArray[np.float64]:
        raise LookupError("A chat endpoint does not say how likely a text is.")

    reference_bits = bits


class EndpointDrafting:
    def __init__(self, writer: EndpointWriter, constraints: Constraints, seed: int) -> None:
        self._writer, self._constraints, self._random = writer, constraints, np.random.default_rng(seed)
        self.tally, self._thinking_tokens = DraftCounts(), median_low(writer.thinking_tokens)
        # A server may take seconds to compile a grammar, and caches it. So every round sends the same one.
        self._pins = sorted(constraints.plan.pins, key=lambda pin: pin.position or math.inf)
        self._grammar = grammar_of(constraints, self._pins)

    def round(self) -> Steps[list[Draft]]:
        writer, constraints, plan = self._writer, self._constraints, self._constraints.plan
        rules, settings, pins = writer.rules, writer.settings, self._pins
        if sum(not pin.position for pin in pins) <= MOST_UNORDERED:  # otherwise the grammar has fixed their order
            shuffled = (pins[at] for at in self._random.permutation(len(pins)))
            pins = sorted(shuffled, key=lambda pin: pin.position or math.inf)
        examples = writer.examples.retrieved(constraints, settings.examples, self._random) if writer.examples else []
        messages, count = messages_for(constraints, pins, examples), rules.at_effort(settings.drafts, plan.effort)
        max_tokens = rules.tokens_a_word * plan.longest + rules.preamble_tokens + self._thinking_tokens
        asked = writer.endpoint.complete(messages, count, settings.temperature, max_tokens, self._grammar)
        try:
            yield asked
        finally:
            asked.cancel()  # if the request was given up meanwhile
        try:
            completions, digest = asked.result(), hashlib.sha256(json.dumps(messages).encode()).hexdigest()
        except LostRoundError as error:
            self._lose_round(error, count)
            return []
        if missing := count - len(completions):
            self._wasted("were empty", missing)
        drafts = [draft for completion in completions for draft in self._drafts_in(completion, digest)]
        if drafts:
            writer.thinking_tokens.append(self._thinking_tokens)
        elif any(completion.is_cut_off for completion in completions):
            self._think_longer()
        distinct = list({draft.text: draft for draft in drafts}.values())
        self.tally.drafted += len(distinct)
        if repeats := len(drafts) - len(distinct):
            self._wasted("came out the same as another", repeats)
        return distinct

    def _think_longer(self) -> None:
        rules = self._writer.rules
        self._thinking_tokens = min(max(4 * self._thinking_tokens, rules.least_thinking), rules.most_thinking)

    def _lose_round(self, error: LostRoundError, drafts: int) -> None:
        # The server's message may quote a prompt's examples, so it goes to the log and not into a shortfall.
        self._wasted("were cut off" if error.is_out_of_tokens else "were lost to an error of the endpoint", drafts)
        if error.is_out_of_tokens:
            self._think_longer()
            return
        self._thinking_tokens //= 4  # the limit may have been beyond the model's context
        if str(error) not in self._writer.reported:
            self._writer.reported.append(str(error))
            say(f"wordpin: The endpoint failed for one prompt, and the work goes on: {error}")

    def _drafts_in(self, completion: Completion, prompt_digest: str) -> Iterator[Draft]:
        sentences = sentences_in(completion.text, completion.is_cut_off, self._constraints)
        if not sentences:
            self._wasted("were cut off" if completion.is_cut_off else "were empty, or held no sentence")
        facts = {"name": self._writer.endpoint.name, "model": completion.model, "prompt_sha256": prompt_digest}
        for tokens in sentences:
            if has_stray_symbol(tokens, self._constraints):
                self._wasted("held markup or a stray symbol")
            else:
                yield Draft(detokenise(tokens), self._score(completion), None, {"endpoint": facts})

    def _score(self, completion: Completion) -> float:
        """Returns the mean log-probability, with a penalty for the worst token, which the grammar may have forced."""
        log_probs = [max(each, -self._writer.rules.most_surprise) for each in completion.log_probs] or [0.0]
        return fmean(log_probs) + self._writer.rules.surprise_weight * min(log_probs)

    def _wasted(self, cause: str, count: int = 1) -> None:
        self.tally.drafted += count
        self.tally.faults[cause] += count
