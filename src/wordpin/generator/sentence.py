"""A sentence as users get it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordpin.constraints.base import Candidate, Constraints
from wordpin.constraints.words import Words
from wordpin.errors import UserError


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[str]
    labels: dict[str, float]  # for each attribute in the request, the probability of the value asked for
    receipt: dict[str, Any]
    pins: list[dict[str, Any]] = field(default_factory=list)  # each `word`, its `position`, and its `start` and `end`
    asked_labels: dict[str, str] = field(default_factory=dict)
    real: bool = False  # it is the corpus's own
    source: dict[str, Any] | None = None  # of a real one: its file, line, document, credit and licence

    def __str__(self) -> str:
        return self.text


def sentence_of(candidate: Candidate, constraints: Constraints, receipt: dict[str, Any]) -> Sentence:
    labels = {attribute: round(probability, 4) for attribute, probability in candidate.labels.items()}
    pins = constraints[Words].places(candidate)
    return Sentence(candidate.text, candidate.tokens, labels, receipt, pins, dict(constraints.brief.labels))


class Answer(NamedTuple):
    sentences: list[Sentence]
    shortfall: str | None  # why there are fewer than were asked for
    refusal: UserError | None = None  # if the request cannot be met at all
