"""The interface of a constraint, and `Constraints`, which holds all the constraints of one request.

The guarantee to the user comes from `Constraint.fault` alone, which checks every finished text. The other methods only
steer a writer, so that few drafts are wasted.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar
from weakref import WeakKeyDictionary

from wordpin.generation.constraints.decoding_plan import DecodingPlan
from wordpin.models.sampling.settings import threshold_among
from wordpin.text.detokenise import detokenise, typeset
from wordpin.text.lexicon import Lexicon
from wordpin.text.repairs import is_address
from wordpin.text.tokens import Phrase, Tokeniser

if TYPE_CHECKING:  # `wordpin --help` imports this module, and must not wait for numpy
    import numpy as np
    from numpy.typing import NDArray

    from wordpin.corpus.label_words import LabelWords
    from wordpin.corpus.vocabulary import Vocabulary
    from wordpin.inference.critic.critic import Assessment, Critic
    from wordpin.inference.labels.classifier import LabelClassifier


TAG_MARKS = "#@[<{$/_"  # a pin that starts with one of these, such as #fail, is a name in some notation
Classify = Callable[[list[str], str], "NDArray[np.float64]"]  # maps texts and an attribute to [texts, values]


def _no_discriminator(texts: list[str], attribute: str) -> "NDArray[np.float64]":
    raise LookupError(f"This generator has no discriminator for {attribute}.")


def wanted_and_best_other(probabilities: "NDArray[np.float64]", index: int) -> tuple[list[float], list[float]]:
    """For each row of [texts, values], returns the probability at `index`, and the highest of the other ones."""
    rows = probabilities.tolist()
    return [row[index] for row in rows], [max(row[:index] + row[index + 1 :], default=0) for row in rows]


def row_of(columns: Mapping[str, Sequence[float]], row: int) -> dict[str, float]:
    return {name: column[row] for name, column in columns.items()}


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """What constraints need to know about a generator."""

    tokeniser: Tokeniser
    attributes: dict[str, list[str]]  # the values of each attribute
    threshold: float | None  # a label's probability must exceed it. None leaves it to the classifier
    length_limits: tuple[int, int]
    usual_lengths: tuple[int, int]  # the range for a request that gives no length
    spare_tokens: int  # such a request gets at least this much room beyond its pinned words
    label_words: Mapping[str, "LabelWords"] = field(default_factory=dict)  # by attribute
    classify: Classify = _no_discriminator
    classifier: "LabelClassifier | None" = None  # `classify`, where it is one that can use the critic's reading too
    critic: "Critic | None" = None
    vocabulary: "Vocabulary"  # the corpus's; empty if there is none
    is_english: bool = True
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a noun for each term that the writer does not know
    end_marks: Phrase = (".", "!", "?")  # the closing marks; empty if the corpus's sentences have none
    # Whether each sentence has the words of a training sentence.
    trained_on: Callable[[list[list[str]]], list[bool]] = field(default=lambda rows: [False] * len(rows))
    holds_removed: Callable[[list[str]], bool] = field(default=lambda tokens: False)  # whether it has excluded text
    # Whether a sentence, with these pinned tokens, repeats a rare span of the training text.
    holds_rare_span: Callable[[list[str], frozenset[str]], bool] = field(default=lambda tokens, pinned: False)
    # The project may have excluded more since the model was built. These two check it on every call.
    holds_removed_since: Callable[[list[str]], bool] = field(default=lambda tokens: False)
    excluded_documents: Callable[[], frozenset[int]] = frozenset  # the ids of the excluded documents

    @property
    def thresholds(self) -> dict[str, float]:
        if self.classifier and self.threshold is None:
            return self.classifier.thresholds
        return {name: threshold_among(len(values), self.threshold) for name, values in self.attributes.items()}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A finished text that is to be checked, with the scores that the checks need."""

    text: str
    tokeniser: Tokeniser
    labels: Mapping[str, float]  # the probability of each value that was asked for
    assessment: "Assessment | None" = None  # the critic's, if there is one
    best_others: Mapping[str, float] = field(default_factory=dict)  # for each attribute, the best other probability

    @property
    def sense(self) -> float | None:
        return self.assessment.sense if self.assessment else None

    def part_of_speech(self, start: int) -> str | None:
        """Returns the critic's tag for the word that starts at this character, or None without a critic."""
        return self.assessment.part_of_speech(start) if self.assessment else None

    @cached_property
    def cased(self) -> Phrase:
        return tuple(self.tokeniser.cased(self.text))

    @cached_property
    def tokens(self) -> list[str]:
        """The tokens in lower case."""
        return [token.lower() for token in self.cased]

    @property
    def corpus_tokens(self) -> list[str]:
        """The tokens as the corpus would have them. A pinned "C++" is one token in `tokens`, and three here."""
        return self.tokeniser.plain(self.text) if self.tokeniser.whole else self.tokens


class Constraint:
    """One rule about a sentence. A subclass implements `parse` and `fault`, and may override the rest."""

    # Only a constraint that a request can set has these four.
    key: ClassVar[str]  # its name in a request, in Python and JSON
    value_type: ClassVar[Any]  # the type that pydantic validates the value as
    json_type: ClassVar[Any] = None  # the type for OpenAPI, if more forms are accepted than `value_type` shows
    expects: ClassVar[str]  # completes "KEY must be ..."

    @staticmethod
    def merged(from_flags: Any, from_line: Any) -> Any:
        """Returns the value to use when both the flags and a line of a requests file give one."""
        return from_line

    @staticmethod
    def typed(value: Any) -> Iterable[str]:
        """Returns the texts in a request's value that a sentence must spell exactly as they were typed."""
        return ()

    @classmethod
    def parse(cls, value: Any, earlier: "Constraints") -> Self:
        """Builds the constraint for one request.

        Args:
            value: The request's validated value for `key`, or None if the request leaves it out.
            earlier: The constraints that come before this one in the registry, with the model's facts in `info`.

        Raises:
            UserError: No sentence could meet the request.
        """
        raise NotImplementedError

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        """Returns the plan with whatever a writer must know in advance, such as a pin."""
        return plan

    @property
    def masks(self) -> bool:
        """Whether `permits` rules out any token. If so, the constraint must be hashable, since its mask is cached."""
        return False

    @property
    def word_list(self) -> Lexicon | None:
        """The only words that the constraint permits, or None if it has no such list."""
        return None

    def permits(self, token: str) -> bool:
        """Returns whether a writer may choose this lower-case token, whatever its context."""
        return True

    def permits_start(self, letters: str) -> bool:
        """Returns whether a permitted word may start with these letters. It steers a writer that uses subwords."""
        return True

    def may_follow(self, before: Phrase, token: str) -> bool:
        """Returns whether the token, pinned or not, may come next in a draft. Both arguments keep their case."""
        return True

    def fault(self, candidate: Candidate) -> str | None:
        """Returns how the text breaks this constraint, or None.

        The message must read well after a count, as in "12 drafts held a banned phrase".
        """
        return None

    def remember(self, candidate: Candidate) -> None:
        """Is called with each sentence that the search accepts, for a constraint that compares sentences."""

    def follows_throughout(self, tokens: Phrase) -> bool:
        """Returns whether `may_follow` accepts every token of a finished sentence."""
        return all(self.may_follow(tokens[:at], token) for at, token in enumerate(tokens))


Kind = TypeVar("Kind", bound=Constraint)


class Constraints:
    """All constraints of one request. A constraint may look up an earlier one by its class; a writer uses `plan`."""

    def __init__(self, info: ModelInfo, plan: DecodingPlan) -> None:
        self.info, self.plan = info, plan
        self._members: dict[type[Constraint], Any] = {}
        self._verdicts = WeakKeyDictionary[Candidate, str | None]()  # since the last sentence was accepted

    def add(self, constraint: Constraint) -> None:
        self._members[type(constraint)] = constraint
        self.plan = constraint.planned(self.plan)

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return self._members[kind]

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self._members.values())

    def steering(self, method: str) -> list[Any]:
        """Returns the named method of each constraint that overrides it, so that hot loops can skip the defaults."""
        return [
            getattr(each, method) for each in self if getattr(type(each), method) is not getattr(Constraint, method)
        ]

    @property
    def masking(self) -> list[Constraint]:
        return [constraint for constraint in self if constraint.masks]

    @property
    def mask(self) -> Callable[[str], bool] | None:
        """A function that says whether a writer may choose a lower-case token, or None if it may choose any."""
        tests = [constraint.permits for constraint in self.masking]
        if len(tests) < 2:
            return next(iter(tests), None)
        return lambda token: all(test(token) for test in tests)

    def printed(self, text: str) -> str:
        """Applies the language's typography to a draft. A pinned address or tag at the start gets no capital."""
        for pin in self.plan.pins:
            for option in (option for option in pin.options if option not in pin.capitals):
                typed = detokenise(option[:2] if not option[0][0].isalnum() else option[:1], inside=True)
                if (is_address(typed) or typed[0] in TAG_MARKS) and text.lower().startswith(typed):
                    text = typed + text[len(typed) :]
        return typeset(text, self.info.tokeniser.language)

    def candidates(self, texts: Sequence[str]) -> list[Candidate]:
        """Wraps texts for checking. It runs the discriminators itself, so that no writer's label is trusted."""
        info, wanted, others = self.info, {}, {}
        classify, assessments = info.classify, []
        if self.plan.labels and info.critic and info.classifier and info.classifier.uses_critic:
            assessments = info.critic.read(texts)  # one reading serves for both the labels and the sense
            classify = partial(info.classifier, assessments=assessments)
        for attribute, value in self.plan.labels.items() if texts else ():
            probabilities, index = classify(list(texts), attribute), info.attributes[attribute].index(value)
            wanted[attribute], others[attribute] = wanted_and_best_other(probabilities, index)
        return [
            Candidate(
                text,
                info.tokeniser,
                row_of(wanted, row),
                assessments[row] if assessments else None,
                row_of(others, row),
            )
            for row, text in enumerate(texts)
        ]

    def criticised(self, candidates: list[Candidate]) -> list[Candidate]:
        """Adds the critic's assessment to each candidate that lacks one, if there is a critic. This is slow."""
        if not self.info.critic:
            return candidates
        assessments = iter(self.info.critic.read([each.text for each in candidates if not each.assessment]))
        return [each if each.assessment else replace(each, assessment=next(assessments)) for each in candidates]

    def remember(self, candidate: Candidate) -> None:
        for constraint in self:
            constraint.remember(candidate)
        self._verdicts.clear()

    def is_removed_since(self, candidate: Candidate) -> bool:
        """Returns whether the candidate holds text that was removed from the corpus after the model was built.

        This is kept apart from `fault`. A new fault would change the course of the search, and the receipts of other
        sentences would no longer replay.
        """
        return self.info.holds_removed_since(candidate.corpus_tokens)

    def fault(self, text: str | Candidate) -> str | None:
        """Returns the first way in which a text breaks a constraint, or None. It does not depend on the writer."""
        candidate = self.criticised(self.candidates([text]))[0] if isinstance(text, str) else text
        if candidate not in self._verdicts:
            self._verdicts[candidate] = next(filter(None, (constraint.fault(candidate) for constraint in self)), None)
        return self._verdicts[candidate]
