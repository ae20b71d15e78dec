"""What every constraint has: a way to be read or refused, to follow a draft word by word, and to judge a text.

The guarantee comes from `fault` alone. The other methods only steer a writer, so that few drafts are wasted.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.models.sampling.settings import threshold_among
from wordpin.text.detokenise import typeset
from wordpin.text.lexicon import Lexicon
from wordpin.text.repairs import is_address
from wordpin.text.tokens import Phrase, Tokeniser

if TYPE_CHECKING:  # `wordpin --help` imports this module, and must not wait for numpy
    import numpy as np
    from numpy.typing import NDArray

    from wordpin.corpus.vocabulary import Vocabulary
    from wordpin.inference.critic.critic import Assessment, Critic


Classify = Callable[[list[str], str], "NDArray[np.float64]"]  # texts and an attribute, to [texts, values]


def _no_discriminator(texts: list[str], attribute: str) -> "NDArray[np.float64]":
    raise LookupError(f"This generator has no discriminator for {attribute}.")


def wanted_and_best_other(probabilities: "NDArray[np.float64]", index: int) -> tuple[list[float], list[float]]:
    """For each row of [texts, values], the probability of the value at `index`, and the highest of the others."""
    rows = probabilities.tolist()
    return [row[index] for row in rows], [max(row[:index] + row[index + 1 :], default=0) for row in rows]


def row_of(columns: Mapping[str, Sequence[float]], row: int) -> dict[str, float]:
    return {name: column[row] for name, column in columns.items()}


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """What constraints need to know about a generator."""

    tokeniser: Tokeniser
    attributes: dict[str, list[str]]  # each with its values
    threshold: float | None  # which a label's probability must exceed. None follows each attribute's values
    length_limits: tuple[int, int]
    usual_lengths: tuple[int, int]  # for a request that names none
    spare_tokens: int  # beyond the pinned words, for such a request
    classify: Classify = _no_discriminator
    critic: "Critic | None" = None
    vocabulary: "Vocabulary"  # the corpus's; empty if there is none
    is_english: bool = True
    end_marks: Phrase = (".", "!", "?")  # that its sentences close with; none if the corpus's end in words
    # Whether each sentence has the words of a training sentence.
    trained_on: Callable[[list[list[str]]], list[bool]] = field(default=lambda rows: [False] * len(rows))
    holds_removed: Callable[[list[str]], bool] = field(default=lambda tokens: False)  # text that was excluded
    # Whether a sentence, with these pinned tokens, repeats a rare span of the training text.
    holds_rare_span: Callable[[list[str], frozenset[str]], bool] = field(default=lambda tokens, pinned: False)
    # The project may have excluded more since the model was built. These two ask it each time.
    holds_removed_since: Callable[[list[str]], bool] = field(default=lambda tokens: False)
    withdrawn: Callable[[], frozenset[int]] = frozenset  # the documents

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: threshold_among(len(values), self.threshold) for name, values in self.attributes.items()}


@dataclass(frozen=True)
class Candidate:
    """A finished text, as the checks see it."""

    text: str
    tokeniser: Tokeniser
    labels: Mapping[str, float]  # the probability of each value that was asked for
    assessment: "Assessment | None" = None  # the critic's, if there is one
    best_others: Mapping[str, float] = field(default_factory=dict)  # the probability of each likeliest other value

    @property
    def sense(self) -> float | None:
        return self.assessment.sense if self.assessment else None

    def part_of_speech(self, start: int) -> str | None:
        """Of the word that starts at this character."""
        return self.assessment.part_of_speech(start) if self.assessment else None

    @cached_property
    def cased(self) -> Phrase:
        return tuple(self.tokeniser.cased(self.text))

    @cached_property
    def tokens(self) -> list[str]:
        """In small letters."""
        return [token.lower() for token in self.cased]

    @property
    def corpus_tokens(self) -> list[str]:
        """The tokens that the corpus would have for it. A pinned "C++" is one token here, and three there."""
        return self.tokeniser.plain(self.text) if self.tokeniser.whole else self.tokens


class Constraint:
    # Only a constraint that a request can set has these four.
    key: ClassVar[str]  # its name in a request, in Python and JSON
    value_type: ClassVar[Any]  # for pydantic
    json_type: ClassVar[Any] = None  # for OpenAPI, where more is accepted than `value_type` shows
    expects: ClassVar[str]  # completes "KEY must be ..."

    @staticmethod
    def merged(from_flags: Any, from_line: Any) -> Any:
        """The value where both the flags and a line of a requests file give one."""
        return from_line

    @staticmethod
    def typed(value: Any) -> Iterable[str]:
        """The texts in a request's value that a sentence must spell as they were typed."""
        return ()

    @classmethod
    def parse(cls, value: Any, earlier: "Constraints") -> Self:
        """`value` is None if the request leaves it out. What cannot be met is refused with a UserError."""
        raise NotImplementedError

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        """Adds what a writer must plan for, such as a pin."""
        return plan

    @property
    def masks(self) -> bool:
        """Whether `permits` rules out any token. One that does must be hashable, since its mask is cached."""
        return False

    @property
    def word_list(self) -> Lexicon | None:
        """The only words that it permits, if it has a list of them."""
        return None

    def permits(self, token: str) -> bool:
        """Whether a writer may choose this token, in small letters, wherever it stands."""
        return True

    def permits_start(self, letters: str) -> bool:
        """Whether a word that starts so may be permitted. It steers a writer that spells words out."""
        return True

    def may_follow(self, before: Phrase, token: str) -> bool:
        """Whether the token may come next in a draft, pinned or not. Both have their case."""
        return True

    def fault(self, candidate: Candidate) -> str | None:
        """How the text breaks this constraint, worded to follow a count: "12 drafts held a banned phrase"."""
        return None

    def remember(self, candidate: Candidate) -> None:
        """Is told of each sentence that the answer has taken."""

    def follows_throughout(self, tokens: Phrase) -> bool:
        return all(self.may_follow(tokens[:at], token) for at, token in enumerate(tokens))


Kind = TypeVar("Kind", bound=Constraint)


class Constraints:
    """All of one request's constraints. A constraint may look up an earlier one by its class; a writer never does."""

    def __init__(self, info: ModelInfo, plan: DecodingPlan) -> None:
        self.info, self.plan = info, plan
        self._members: dict[type[Constraint], Any] = {}

    def add(self, constraint: Constraint) -> None:
        self._members[type(constraint)] = constraint
        self.plan = constraint.planned(self.plan)

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return self._members[kind]

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self._members.values())

    def steering(self, method: str) -> list[Any]:
        """That method of each constraint that has its own. A writer calls them for every token of every draft."""
        return [
            getattr(each, method) for each in self if getattr(type(each), method) is not getattr(Constraint, method)
        ]

    @property
    def masking(self) -> list[Constraint]:
        return [constraint for constraint in self if constraint.masks]

    @property
    def mask(self) -> Callable[[str], bool] | None:
        """Whether a writer may choose a token, in small letters. None if it may choose any."""
        tests = [constraint.permits for constraint in self.masking]
        if len(tests) < 2:
            return next(iter(tests), None)
        return lambda token: all(test(token) for test in tests)

    def printed(self, text: str) -> str:
        """A draft's text by the habits of its language. A pinned address takes no capital at its start."""
        for pin in self.plan.pins:
            for address in (
                option[0] for option in pin.options if is_address(option[0]) and option not in pin.capitals
            ):
                if text.lower().startswith(address):
                    text = address + text[len(address) :]
        return typeset(text, self.info.tokeniser.language)

    def candidates(self, texts: Sequence[str]) -> list[Candidate]:
        """The discriminators read the texts here, so no writer's word is taken for a label."""
        info, wanted, others = self.info, {}, {}
        for attribute, value in self.plan.labels.items() if texts else ():
            probabilities, index = info.classify(list(texts), attribute), info.attributes[attribute].index(value)
            wanted[attribute], others[attribute] = wanted_and_best_other(probabilities, index)
        return [
            Candidate(text, info.tokeniser, row_of(wanted, row), best_others=row_of(others, row))
            for row, text in enumerate(texts)
        ]

    def criticised(self, candidates: list[Candidate]) -> list[Candidate]:
        """With the critic's assessment. It is slow, so a search asks it only about its best drafts."""
        if not self.info.critic:
            return candidates
        assessments = self.info.critic.read([candidate.text for candidate in candidates])
        return [replace(each, assessment=assessment) for each, assessment in zip(candidates, assessments, strict=True)]

    def remember(self, candidate: Candidate) -> None:
        for constraint in self:
            constraint.remember(candidate)

    def is_removed_since(self, candidate: Candidate) -> bool:
        """Whether it holds text that was removed after the model was built.

        That is no fault, since a fault would change the search, and with it sentences that have receipts.
        """
        return self.info.holds_removed_since(candidate.corpus_tokens)

    def fault(self, text: str | Candidate) -> str | None:
        """The first way in which a text breaks a constraint. Nothing here depends on who wrote it."""
        candidate = self.criticised(self.candidates([text]))[0] if isinstance(text, str) else text
        return next(filter(None, (constraint.fault(candidate) for constraint in self)), None)
