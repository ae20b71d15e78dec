"""A sentence as users get it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.words import Words

POOR_SENSE = 0.5
Row = dict[str, Any]  # a `Sentence` as plain data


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
    sense: float | None = None  # the probability that a reader finds it usable; None without the critic

    def __str__(self) -> str:
        return self.text


def source_place(row: Row) -> str | None:
    return f"{row['source']['file']}:{row['source']['line']}" if row.get("source") else None


def source_credit(row: Row) -> str | None:
    source = row.get("source")
    return ", ".join(filter(None, (source["credit"], source["licence"]))) if source else None


def origin_of(row: Row) -> str:
    """Returns the note that credits a real or an edited sentence. A written one has none."""
    if not row.get("source"):
        return ""
    origin = "; ".join(filter(None, (source_place(row), source_credit(row))))
    return f"[real: {origin}]" if row["real"] else f"[edited from: {origin}]"


def sentence_of(candidate: Candidate, constraints: Constraints, receipt: dict[str, Any]) -> Sentence:
    labels = {attribute: round(probability, 4) for attribute, probability in candidate.labels.items()}
    pins = constraints[Words].places(candidate)
    asked = dict(constraints.plan.labels)
    return Sentence(candidate.text, candidate.tokens, labels, receipt, pins, asked, sense=candidate.sense)


class Answer(NamedTuple):
    sentences: list[Sentence]
    shortfall: str | None  # why there are fewer than were asked for
    refusal: UserError | None = None  # if the request cannot be met at all

    @property
    def warning(self) -> str | None:
        """If the best that could be found is mostly poor."""
        senses = [sentence.sense for sentence in self.sentences if sentence.sense is not None]
        poor = sum(sense < POOR_SENSE for sense in senses)
        if not poor or 2 * poor < len(senses):
            return None
        which = "This sentence" if len(senses) == 1 else f"{poor} of these {len(senses)} sentences"
        return f"{which} may not make sense. Loosen the request, or try careful effort."
