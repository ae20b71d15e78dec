"""Writes the sentences of receipts again, and compares."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Self

from wordpin.console import say
from wordpin.constraints import registry
from wordpin.constraints.base import RULES_VERSION
from wordpin.errors import UserError
from wordpin.generator.receipts import this_platform
from wordpin.generator.request import MAX_SENTENCES, Request
from wordpin.generator.sentence import Sentence, sentence_of
from wordpin.generator.service import Service
from wordpin.lineage.manifest import digest_of
from wordpin.released.replayer import Replayer
from wordpin.writers.endpoint.settings import PREFIX

COMPARED = ("text", "tokens", "labels")
ADDED = ("pins", "asked_labels", "real", "source")  # which release 0.1.0's lines lack
ROUNDING = 0.002
NO_CRITIC = "unchecked: it was ranked by the critic, which is switched off or could not be downloaded"
OTHER_CRITIC = "its receipt names a critic that this release does not have"
UNCHECKED = "unchecked: a real sentence can be checked only in the project that has its corpus"
NOT_REPLAYED = "not replayed: an endpoint wrote it, and a seed promises nothing there. It meets its constraints"

Opener = Callable[[str, str | None], AbstractContextManager[Service]]  # by a model's digest and a reranker's name


@dataclass(frozen=True)
class Claim:
    """A line of `generate --json`."""

    where: str
    line: dict[str, Any]
    digest: str
    reranker: str | None
    critic: str | None  # its digest
    request: Request
    index: int
    version: int

    @property
    def endpoint_model(self) -> str | None:
        """The --model that it was written with, if that was an endpoint by itself. Opening it sends nothing."""
        endpoint = self.line["receipt"].get("endpoint")
        name = endpoint.get("name") if isinstance(endpoint, dict) else None
        return PREFIX + name if isinstance(name, str) and digest_of([PREFIX, name]) == self.digest else None

    @classmethod
    def of(cls, line: dict[str, Any], where: str) -> Self:
        receipt = line.get("receipt")
        shape = {"format_version": int, "model": str, "request": dict, "seed": int, "index": int, "platform": dict}
        if isinstance(receipt, dict) and receipt.get("format_version", 1) not in range(1, RULES_VERSION + 1):
            raise UserError(f"The receipt has format version {receipt['format_version']!r}. Upgrade wordpin.")
        if not isinstance(receipt, dict) or not all(isinstance(receipt.get(key), kind) for key, kind in shape.items()):
            raise UserError("There is no whole receipt here. Give lines of `wordpin generate --json`.")
        if not 0 <= receipt["index"] < MAX_SENTENCES:
            raise UserError(f"The receipt's index must be from 0 to {MAX_SENTENCES - 1}.")
        request = Request.of(receipt["request"] | {"seed": receipt["seed"], "n": None})
        reranker, critic = (receipt.get(key) and str(receipt[key]) for key in ("reranker", "critic"))
        return cls(
            where, line, receipt["model"], reranker, critic, request, receipt["index"], receipt["format_version"]
        )


def platform_changes(claims: list[Claim], service: Service) -> list[str]:
    here = this_platform(service.writer.device_name)
    found = {(k, str(v)) for claim in claims for k, v in claim.line["receipt"]["platform"].items() if k in here}
    return [f"{key} was {then} and is now {here[key]}" for key, then in sorted(found) if then != here[key]]


def replay(claims: list[Claim], opened: Opener) -> Iterator[tuple[Claim, str | None]]:
    """Each claim, and how it differs if it does. Claims of one request share one search."""
    by_model: dict[tuple[str, str | None, str | None], list[Claim]] = defaultdict(list)
    for claim in claims:
        by_model[claim.digest, claim.reranker, claim.critic].append(claim)
    for (digest, reranker, critic), own in by_model.items():
        with opened(digest, reranker) as service:
            if not critic:
                service.critic = None
            elif not service.critic or service.critic.digest != critic:
                yield from ((claim, NO_CRITIC if not service.critic else OTHER_CRITIC) for claim in own)
                continue
            if service.writer.is_local and (changes := platform_changes(own, service)):
                say(f"Exact replay is promised only on the same platform and versions: {'; '.join(changes)}.")
            real = [claim for claim in own if claim.request.values.get("real")]
            yield from ((claim, _real_fault(claim, service)) for claim in real)
            written = [claim for claim in own if not claim.request.values.get("real")]
            if service.writer.is_local:
                yield from _written_again(written, service)
            else:
                yield from ((claim, _line_fault(claim, service) or NOT_REPLAYED) for claim in written)


def _written_again(claims: list[Claim], service: Service) -> Iterator[tuple[Claim, str | None]]:
    groups: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        groups[json.dumps([claim.request.constraints_as_json, claim.request.seed, claim.version])].append(claim)
    asked = [(own, replace(own[0].request, n=max(claim.index for claim in own) + 1)) for own in groups.values()]
    current = service.answers(request for own, request in asked if own[0].version == RULES_VERSION)
    earlier = Replayer(service)
    for own, request in asked:
        try:
            answer = next(current) if own[0].version == RULES_VERSION else None
            if answer and answer.refusal:
                raise answer.refusal
            sentences = answer.sentences if answer else earlier.sentences(request, own[0].version)
        except UserError as error:
            yield from ((claim, f"the model refuses its request: {error}") for claim in own)
        else:
            yield from ((claim, _difference(claim, sentences, service)) for claim in own)


def _difference(claim: Claim, sentences: list[Sentence], service: Service) -> str | None:
    weights = service.reranker_facts.get("reranker_sha256")
    if claim.line["receipt"].get("reranker_sha256", weights) != weights:
        return "its reranker had other weights than the one that is given"
    again = vars(sentences[claim.index]) if claim.index < len(sentences) else {}
    for key in (*COMPARED, *(key for key in ADDED if key in claim.line)):
        if not again or claim.line.get(key) != again[key]:
            return f"{key} is {claim.line.get(key)!r}, but the model gives {again.get(key)!r}"
    return _sense_difference(claim, again["sense"])


def _sense_difference(claim: Claim, sense: float | None) -> str | None:
    """Its last digit depends on which sentences the critic read beside it."""
    claimed = claim.line.get("sense")
    if isinstance(claimed, int | float) and sense is not None and abs(claimed - sense) < ROUNDING:
        return None
    return None if claimed == sense else f"sense is {claimed!r}, but the critic gives {sense!r}"


def _real_fault(claim: Claim, service: Service) -> str | None:
    """No model wrote a real sentence. Where the corpus is at hand, it must stand there."""
    if not claim.line.get("real"):
        return "its receipt is a real sentence's, and it is not marked as one"
    try:
        is_there = service.corpus.holds(str(claim.line.get("text")), claim.line.get("source"))
    except UserError:
        return UNCHECKED
    return _line_fault(claim, service) if is_there else "the corpus has no such sentence in that place"


def _line_fault(claim: Claim, service: Service) -> str | None:
    """Of a sentence that cannot be written again. It must meet its request, and the rest of its line be true of it."""
    values, text = claim.request.values, claim.line.get("text")
    if not isinstance(text, str) or not service.scope.tokeniser(text):
        return "it has no text"
    if claim.line.get("real") and not values.get("real"):
        return "it is marked as real, and its receipt is a written sentence's"
    try:
        if values.get("real"):
            constraints = registry.parse(values | {"allow_copies": True}, service.scope, claim.version)
        else:
            constraints = registry.parse_for_writing(values, service.scope)
    except UserError as error:
        return f"the model refuses its request: {error}"
    [candidate] = constraints.criticised(constraints.candidates([text]))
    if fault := constraints.fault(candidate):
        return f"it does not meet its request: it {fault}"
    again, labels = vars(sentence_of(candidate, constraints, {})), claim.line.get("labels")
    # An earlier release's runtime rounded a label's probability in another way.
    if isinstance(labels, dict) and labels.keys() == again["labels"].keys():
        is_near = (isinstance(p, float) and abs(p - again["labels"][name]) < ROUNDING for name, p in labels.items())
        again["labels"] = labels if all(is_near) else again["labels"]
    differing = (key for key in ("tokens", "labels", "pins", "asked_labels") if claim.line.get(key) != again[key])
    differences = (f"{key} is {claim.line.get(key)!r}, but the sentence has {again[key]!r}" for key in differing)
    return next(differences, None) or _sense_difference(claim, candidate.sense)
