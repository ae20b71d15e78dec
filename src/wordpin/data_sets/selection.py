"""Selects a data set's rows: from each answer, the clear sentence that adds most to the rows before it.

Each decision depends only on earlier turns, so the rows are the same wherever the sentences were written. All state is
in `counts` and `seen`, which a run stores with its progress.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Protocol

from wordpin.data_sets.requests import DataSet, Turn
from wordpin.generation.sentence import Answer, Sentence
from wordpin.text.marks import is_word
from wordpin.text.negation import is_negated
from wordpin.text.tokens import phrases

GOOD_SENSE = 0.85  # a sense score that always passes; a request may set its own `min_sense`
BEST_SHARE = 0.5  # this share of the best sentences passes, even if fewer have good sense
EASED_SHARE = 0.1  # is added to that for each miss of a value, since the critic underrates some subjects
MOST_SHARE = 0.8
CLEAR_PROBABILITY = 0.85  # a label with this probability always passes
PATIENCE = 50  # a value is given up after so many requests without a row
TURNS_OF_PATIENCE = 4  # the data set is, after so many times as many turns and one more round of any list
NEGATION_GAP = 0.1  # how far a value's share of negated rows may be above that of its real sentences
PSEUDO_COUNT = 10  # is added to denominators, to smooth the shares while there are few rows
FEWEST_WORDS = 5  # in shorter sentences, a difference of one word is not a near duplicate


class Seen(Protocol):
    def unseen(self, *texts: str) -> int: ...

    def record(self, *texts: str) -> None: ...


class Selection:
    def __init__(self, data_set: DataSet, counts: Counter[str], seen: Seen) -> None:
        self._data_set, self._values, self._counts, self._seen = data_set, data_set.values, counts, seen

    @property
    def turns(self) -> int:
        return self._counts["turns"]

    @property
    def is_stuck(self) -> bool:
        return self._counts["idle turns"] >= TURNS_OF_PATIENCE * PATIENCE + len(self._data_set.listed)

    @property
    def is_pass_cancelled(self) -> bool:
        """Whether a value has been given up, so that the rest of the pass would be wasted."""
        return bool(self._counts["cancelled"])

    def next_pass(self) -> Iterator[Turn] | None:
        """Returns what is left of the current pass, or else a new pass, or None if no value can get more rows."""
        counts = self._counts
        if self.is_pass_cancelled or not self._wanted() or not any(self._turns_left()):
            if not (needs := self._needs()):
                return None
            counts["first turn"], counts["cancelled"] = self.turns, 0
            for value in self._values:  # a value that has missed gets more requests, so that the last passes are few
                counts[f"wanted {value}"] = needs.get(value, 0) and needs[value] + counts[f"idle {value}"]
        return self._turns_left()

    def rows(self, turn: Turn, answers: list[Answer], most: int) -> list[Sentence]:
        """Returns up to `most` rows from one turn's answers, at most one from each."""
        counts, needs, rows = self._counts, self._needs(), list[Sentence]()
        for (value, request), answer in zip(turn, answers, strict=True):
            # A word that the user has listed is not dropped for balance.
            must_keep = bool(self._data_set.listed) and not rows and not self._data_set.quotas.top_up
            if len(rows) == most or not (value in needs or must_keep):
                continue
            has_min_sense = "min_sense" in request.values
            clear = [
                each for each in self._clear_sentences(answer.sentences, value, has_min_sense) if self._is_new(each)
            ]
            fair = [each for each in clear if not self._is_shortcut(each, value)] or (clear if must_keep else [])
            counts.update([f"requests {value}", f"idle {value}"])
            if fair:
                rows.append(row := max(fair, key=lambda each: self._novelty(each, value)))
                self._seen.record(*_duplicate_keys(row), *_novelty_keys(row, value))
                counts.update({f"rows {value}": 1, f"negated {value}": int(is_negated(row.tokens))})
                counts["doubtful"] += _is_doubtful(row) and not has_min_sense
                counts[f"idle {value}"] = 0
            counts["cancelled"] += counts[f"idle {value}"] == PATIENCE
        counts["turns"] += 1
        counts["idle turns"] = 0 if rows else counts["idle turns"] + 1
        return rows

    def requests(self) -> dict[str, int]:
        """Returns how many requests each value's rows took."""
        return {value: self._counts[f"requests {value}"] for value in self._values}

    def warnings(self) -> Iterator[str]:
        if given_up := [value for value in self._given_up() if value]:
            sizes = ", ".join(f"{value} ({self._counts[f'rows {value}']:,})" for value in given_up)
            yield f"These values have too few rows, since {PATIENCE} requests in a row gave none: {sizes}."
        if count := self._counts["doubtful"]:
            yield f"{count:,} rows have a sense below {GOOD_SENSE}, since this generator writes few that are better."

    def _wanted(self) -> dict[str, int]:
        return {value: count for value in self._values if (count := self._counts[f"wanted {value}"])}

    def _turns_left(self) -> Iterator[Turn]:
        first = self._counts["first turn"]
        return itertools.islice(self._data_set.turns(first, self._wanted()), self.turns - first, None)

    def _given_up(self) -> list[str]:
        return [value for value in self._values if self._counts[f"idle {value}"] >= PATIENCE]

    def _needs(self) -> dict[str, int]:
        rows = {value: self._counts[f"rows {value}"] for value in self._values}
        return self._data_set.quotas.needs(rows, set(self._given_up()))

    def _is_new(self, sentence: Sentence) -> bool:
        keys = set(_duplicate_keys(sentence))
        return self._seen.unseen(*keys) == len(keys)

    def _novelty(self, sentence: Sentence, value: str) -> float:
        """Returns the share of its word pairs that no row has, and of its words that no row of its value has."""
        keys = _novelty_keys(sentence, value)
        return self._seen.unseen(*keys) / len(keys)

    def _clear_sentences(self, sentences: list[Sentence], value: str, has_min_sense: bool) -> Iterator[Sentence]:
        """Yields the sentences that make sense and clearly have their labels. Real sentences always pass.

        Discriminators differ in confidence, so a label also passes if its probability reaches that label's running
        mean.
        """
        counts = self._counts
        for sentence in sentences:
            is_clear = has_min_sense or self._has_sense(sentence, value)
            for attribute, probability in sentence.labels.items():
                label, points = f"{attribute}={sentence.asked_labels[attribute]}", round(10_000 * probability)
                counts.update({f"seen {label}": 1, f"points {label}": points})
                is_clear &= (
                    probability >= CLEAR_PROBABILITY or points >= counts[f"points {label}"] / counts[f"seen {label}"]
                )
            if is_clear or sentence.real:
                yield sentence

    def _has_sense(self, sentence: Sentence, value: str) -> bool:
        """Returns whether the sentence has good sense, or is among the best so far.

        The second rule lets a poor writer, or a style that the critic does not know, still produce a data set.
        """
        points = int(100 * (sentence.sense or 0))
        self._counts.update(["senses", f"sense {points}"])
        better = sum(self._counts[f"sense {higher}"] for higher in range(points + 1, 101))
        share = min(BEST_SHARE + EASED_SHARE * self._counts[f"idle {value}"], MOST_SHARE)
        return not _is_doubtful(sentence) or better + PSEUDO_COUNT < share * (self._counts["senses"] + PSEUDO_COUNT)

    def _is_shortcut(self, sentence: Sentence, value: str) -> bool:
        """Returns whether this sentence would make negation a stronger sign of its value than it is in real text."""
        if not value or sentence.real or not is_negated(sentence.tokens):
            return False
        share = (self._counts[f"negated {value}"] + 1) / (self._counts[f"rows {value}"] + PSEUDO_COUNT)
        return share > self._data_set.negated_share(value) + NEGATION_GAP


def _is_doubtful(sentence: Sentence) -> bool:
    return sentence.sense is not None and sentence.sense < GOOD_SENSE and not sentence.real


def _duplicate_keys(sentence: Sentence) -> list[str]:
    """Returns keys that two sentences share if they differ only in word order, or in one added or replaced word."""
    bag = sorted(filter(is_word, sentence.tokens))
    shortened = [[*bag[:at], *bag[at + 1 :]] for at in range(len(bag))] if len(bag) >= FEWEST_WORDS else []
    return [" ".join(each) for each in (bag, *shortened)]


def _novelty_keys(sentence: Sentence, value: str) -> list[str]:
    pairs = (f"pair: {' '.join(pair)}" for pair in phrases(sentence.tokens, 2))
    return [*pairs, *(f"word of {value}: {token}" for token in sentence.tokens)]
