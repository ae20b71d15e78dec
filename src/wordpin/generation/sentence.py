"""`Sentence` and `Answer`, which are what a request returns, and helpers that credit real sentences."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wordpin.errors import UserError
from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.constraints.words import Words

POOR_SENSE = 0.5
Row = dict[str, Any]  # a `Sentence` as plain data


@dataclass(frozen=True)
class Sentence:
    """One sentence that meets its request. `str(sentence)` is its text.

    Attributes:
        text: The sentence as it is printed.
        tokens: Its words and punctuation marks, in lower case.
        labels: For each attribute in the request, the discriminator's probability of the value that was asked for.
        receipt: The model, request, seed and index from which `wordpin replay` can write the sentence again.
        pins: For each pinned word, a dict with the `word` as it was requested, its `position` from 1, and the `start`
            and `end` of its slice of `text`.
        asked_labels: The value that the request asked for, for each attribute.
        real: Whether the sentence was found in the corpus, and not written.
        source: The `file`, `line`, `document`, `credit` and `licence` of a real sentence, and otherwise None.
        sense: The critic's probability that a reader finds the sentence usable, or None without the critic.
    """

    text: str
    tokens: list[str]
    labels: dict[str, float]
    receipt: dict[str, Any]
    pins: list[dict[str, Any]] = field(default_factory=list)
    asked_labels: dict[str, str] = field(default_factory=dict)
    real: bool = False
    source: dict[str, Any] | None = None
    sense: float | None = None

    def __str__(self) -> str:
        return self.text


def source_place(row: Row) -> str | None:
    return f"{row['source']['file']}:{row['source']['line']}" if row.get("source") else None


def source_credit(row: Row) -> str | None:
    source = row.get("source")
    return ", ".join(filter(None, (source["credit"], source["licence"]))) if source else None


def credit_note(row: Row) -> str:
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
        """A warning if at least half of the sentences have a low sense score, and otherwise None."""
        senses = [sentence.sense for sentence in self.sentences if sentence.sense is not None]
        poor = sum(sense < POOR_SENSE for sense in senses)
        if not poor or 2 * poor < len(senses):
            return None
        which = "This sentence" if len(senses) == 1 else f"{poor} of these {len(senses)} sentences"
        return f"{which} may not make sense. Loosen the request, or try careful effort."
