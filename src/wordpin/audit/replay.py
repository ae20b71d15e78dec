"""Writes the sentences of receipts again, and compares them with their lines.

Only today's rules for writing are kept. A line that other rules wrote is checked against its model and its request,
and the release that can write it again is named.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from wordpin.console import say
from wordpin.errors import CheckError, UserError
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.options import MAX_SENTENCES
from wordpin.generation.receipts import RULES_VERSION, this_platform
from wordpin.generation.request import Request
from wordpin.generation.sentence import Sentence, sentence_of
from wordpin.generation.service import Service
from wordpin.generation.writers.endpoint.files import load_standalone
from wordpin.generation.writers.endpoint.settings import PREFIX
from wordpin.generation.writers.pretrained.starter import starter_facts
from wordpin.lineage.manifest import digest_of
from wordpin.starter.files import STARTER

RELEASES = {1: "0.1.0 (commit a3eef04)", 2: "0.2.0 (commit b68365a)", 3: "0.3.0 (commit b0828d4)"}  # by receipt version
COMPARED = ("text", "tokens", "labels", "pins", "asked_labels", "real", "source")
ROUNDING = 0.002
Opener = Callable[[str, str | None], AbstractContextManager[Service]]  # by a model's digest and a reranker's name


class Outcome(Enum):
    REPLAYED = auto()
    DIFFERS = auto()
    UNCHECKED = auto()  # something that the check needs is not at hand
    NOT_REGENERATED = auto()  # it meets its constraints, but cannot be written again here


class Finding(NamedTuple):
    outcome: Outcome
    message: str = ""


NO_CRITIC = Finding(
    Outcome.UNCHECKED, "unchecked: it was ranked by the critic, which is switched off or could not be downloaded"
)
OTHER_CRITIC = Finding(Outcome.DIFFERS, "its receipt names a critic that this release does not have")
NO_CORPUS = Finding(
    Outcome.UNCHECKED, "unchecked: a real sentence can be checked only in the project that has its corpus"
)
FROM_ENDPOINT = Finding(
    Outcome.NOT_REGENERATED,
    "not replayed: an endpoint wrote it, and a seed promises nothing there. It meets its constraints",
)


@dataclass(frozen=True)
class Claim:
    """One line of `generate --json`, which claims that a model wrote a sentence."""

    where: str
    line: dict[str, Any]
    digest: str
    reranker: str | None
    critic: str | None  # its digest
    request: Request
    index: int
    version: int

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

    @property
    def is_of_other_rules(self) -> bool:
        return self.version != RULES_VERSION

    @property
    def standalone_model(self) -> str | None:
        """The --model that it was written with, if that needs no bundle and is safe to open on a receipt's word."""
        return STARTER if self.digest == digest_of(starter_facts()) else self.endpoint_model

    @property
    def endpoint_model(self) -> str | None:
        """The --model that it was written with, if that was an endpoint without a bundle. Opening it sends nothing."""
        endpoint = self.line["receipt"].get("endpoint")
        name = endpoint.get("name") if isinstance(endpoint, dict) else None
        if not isinstance(name, str) or not name.strip():
            return None
        facts = [PREFIX, name] if self.is_of_other_rules else load_standalone(name, "cpu")[1]
        return PREFIX + name if digest_of(facts) == self.digest else None

    def names(self, service: Service) -> bool:
        """Whether the service has this claim's model.

        The digest of a model without a bundle covers the rules for writing. So a receipt of other rules is matched by
        the hashes of its weights, or by its endpoint's name.
        """
        if service.manifest or not self.is_of_other_rules:
            return service.digest == self.digest
        base, named = service.writer.base, self.line["receipt"].get("base")
        if base:
            return isinstance(named, dict) and named.get("sha256") == base.weights
        return self.endpoint_model is not None


def replay(claims: list[Claim], opened: Opener) -> Iterator[tuple[Claim, Finding]]:
    """Yields each claim with what was found, in the order of their models."""
    by_model: dict[tuple[str, str | None, str | None], list[Claim]] = defaultdict(list)
    for claim in claims:
        by_model[claim.digest, claim.reranker, claim.critic].append(claim)
    for (digest, reranker, critic), own in by_model.items():
        with opened(digest, reranker) as service:
            if not all(claim.names(service) for claim in own):
                raise CheckError(f"A receipt is of the model {digest:.16}, and the one given is {service.digest:.16}.")
            if not critic:
                service.critic = None
            yield from _of_one_model(own, service)


def _of_one_model(claims: list[Claim], service: Service) -> Iterator[tuple[Claim, Finding]]:
    repeatable = []
    for claim in claims:
        is_real = bool(claim.request.values.get("real"))
        if claim.is_of_other_rules and not is_real and service.writer.is_local:
            yield claim, _of_other_rules(claim, service)
        elif claim.critic != (service.critic and service.critic.digest):
            yield claim, OTHER_CRITIC if service.critic else NO_CRITIC
        elif is_real:
            yield claim, _of_real_sentence(claim, service)
        elif service.writer.is_local:
            repeatable.append(claim)
        else:
            yield claim, _finding(_line_fault(claim, service), FROM_ENDPOINT)
    if changes := _platform_changes(repeatable, service):
        say(f"Exact replay is promised only on the same platform and versions: {'; '.join(changes)}.")
    yield from _written_again(repeatable, service)


def _finding(fault: str | None, otherwise: Finding | None = None) -> Finding:
    return Finding(Outcome.DIFFERS, fault) if fault else otherwise or Finding(Outcome.REPLAYED)


def _platform_changes(claims: list[Claim], service: Service) -> list[str]:
    here = this_platform(service.writer.device_name)
    found = {(k, str(v)) for claim in claims for k, v in claim.line["receipt"]["platform"].items() if k in here}
    return [f"{key} was {then} and is now {here[key]}" for key, then in sorted(found) if then != here[key]]


def _written_again(claims: list[Claim], service: Service) -> Iterator[tuple[Claim, Finding]]:
    """The claims of one request share one search."""
    groups: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        groups[json.dumps([claim.request.constraints_as_json, claim.request.seed])].append(claim)
    requests = (replace(own[0].request, n=max(claim.index for claim in own) + 1) for own in groups.values())
    for own, answer in zip(groups.values(), service.answers(requests), strict=True):
        by_index = {sentence.receipt["index"]: sentence for sentence in answer.sentences}
        refusal = answer.refusal and f"the model refuses its request: {answer.refusal}"
        for claim in own:
            yield claim, _finding(refusal or _difference(claim, by_index.get(claim.index), service))


def _difference(claim: Claim, sentence: Sentence | None, service: Service) -> str | None:
    weights = service.reranker_facts.get("reranker_sha256")
    if claim.line["receipt"].get("reranker_sha256", weights) != weights:
        return "its reranker had other weights than the one that is given"
    if not sentence:
        is_removed = service.removed_since().is_in(service.info.tokeniser(str(claim.line.get("text"))))
        return "its text has since been removed from the corpus" if is_removed else "the model gives no such sentence"
    for key in COMPARED:
        if claim.line.get(key) != getattr(sentence, key):
            return f"{key} is {claim.line.get(key)!r}, but the model gives {getattr(sentence, key)!r}"
    return _sense_difference(claim, sentence.sense)


def _sense_difference(claim: Claim, sense: float | None) -> str | None:
    """Describes a difference in the critic's score. The last digit may vary with the other sentences of its batch."""
    claimed = claim.line.get("sense")
    if _is_near(claimed, sense) or claimed == sense:
        return None
    return f"sense is {claimed!r}, but the critic gives {sense!r}"


def _is_near(claimed: Any, found: float | None) -> bool:
    return isinstance(claimed, int | float) and found is not None and abs(claimed - found) < ROUNDING


def _of_other_rules(claim: Claim, service: Service) -> Finding:
    message = f"not regenerated: it was written by other rules, and release {RELEASES[claim.version]} can replay it"
    model = "Its model is the one that it names" if service.manifest else "The base model has the weights that it names"
    try:
        _checked(claim, service)
    except CheckError as fault:
        return Finding(Outcome.DIFFERS, f"{message}. By today's rules, {fault}")
    return Finding(Outcome.NOT_REGENERATED, f"{message}. {model}, and it meets its constraints")


def _of_real_sentence(claim: Claim, service: Service) -> Finding:
    """Checks a sentence that was taken from the corpus. If the corpus is available, the sentence must be in it."""
    if not claim.line.get("real"):
        return _finding("its receipt is a real sentence's, and it is not marked as one")
    try:
        is_there = service.corpus.holds(str(claim.line.get("text")), claim.line.get("source"))
    except UserError:
        return NO_CORPUS
    return _finding(_line_fault(claim, service) if is_there else "the corpus has no such sentence in that place")


def _checked(claim: Claim, service: Service) -> tuple[Candidate, Constraints]:
    """Reads a line's text as the final check does. Raises CheckError if it does not meet its request."""
    values, text = claim.request.values, claim.line.get("text")
    if not isinstance(text, str) or not service.info.tokeniser(text):
        raise CheckError("it has no text")
    if claim.line.get("real") and not values.get("real"):
        raise CheckError("it is marked as real, and its receipt is a written sentence's")
    try:
        if values.get("real"):
            constraints = registry.parse(values | {"allow_copies": True}, service.info)
        elif claim.is_of_other_rules:  # today's promises about form were not made for it
            constraints = registry.parse(values, service.info)
        else:
            constraints = registry.parse_for_writing(values, service.info)
    except UserError as error:
        raise CheckError(f"the model refuses its request: {error}") from error
    [candidate] = constraints.criticised(constraints.candidates([text]))
    if fault := constraints.fault(candidate):
        raise CheckError(f"it does not meet its request: it {fault}")
    return candidate, constraints


def _line_fault(claim: Claim, service: Service) -> str | None:
    """A sentence that no seed repeats must meet its request, and the rest of its line must be true of it."""
    try:
        candidate, constraints = _checked(claim, service)
    except CheckError as fault:
        return str(fault)
    again, labels = vars(sentence_of(candidate, constraints, {})), claim.line.get("labels")
    # Another processor or release may round a label's probability in another way.
    if isinstance(labels, dict) and labels.keys() == again["labels"].keys():
        is_near = all(_is_near(claimed, again["labels"][name]) for name, claimed in labels.items())
        again["labels"] = labels if is_near else again["labels"]
    differing = (key for key in ("tokens", "labels", "pins", "asked_labels") if claim.line.get(key) != again[key])
    differences = (f"{key} is {claim.line.get(key)!r}, but the sentence has {again[key]!r}" for key in differing)
    return next(differences, None) or _sense_difference(claim, candidate.sense)
