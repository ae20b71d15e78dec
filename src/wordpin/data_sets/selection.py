"""Selects a data set's rows from each turn's sentences: clearly labelled, balanced, and without near duplicates.

Each decision depends only on earlier turns, so the rows are the same wherever the sentences were written. All state is
in `counts` and `is_new`, which a run stores with its progress.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator

from wordpin.data_sets.negation import is_negated
from wordpin.data_sets.requests import DataSet
from wordpin.generation.request import Request
from wordpin.generation.sentence import Answer, Sentence
from wordpin.text.marks import is_word

GOOD_SENSE = 0.9  # a sense score that always passes; a request may set its own `min_sense`
BEST_SHARE = 0.3  # this share of the best sentences passes, even if fewer have good sense
CLEAR_PROBABILITY = 0.85  # a label with this probability always passes
UNPAIRED_SHARE = 0.3  # at most this share of the kept words may have fewer labels than usual
MAX_LEAD = 2  # one label may have at most this many rows more than another
WAITED_TURNS = 20  # after this many turns without a row, a label no longer holds the others back
NEGATION_GAP = 0.1  # the largest difference between the labels' shares of rows with a negation
PSEUDO_COUNT = 10  # is added to denominators, to smooth the shares while there are few rows
FEWEST_WORDS = 5  # in shorter sentences, a difference of one word is not a near duplicate

IsNew = Callable[..., bool]  # returns whether none of the keys has been seen, and if so records them all


class Selection:
    def __init__(self, data_set: DataSet, counts: Counter[str], is_new: IsNew) -> None:
        self._attribute, self._values, self._has_list = data_set.attribute, data_set.values, bool(data_set.listed)
        self._counts, self._is_new = counts, is_new

    def rows(self, turn: list[Request], answers: list[Answer], most: int) -> list[Sentence]:
        """Returns up to `most` rows from one turn's answers.

        The label with the fewest rows always picks next, so a word is kept under every label that suits it.
        """
        self._counts["turns"] += 1
        has_min_sense = "min_sense" in turn[0].values
        clear = [deque(self._clear_sentences(answer.sentences, has_min_sense)) for answer in answers]
        is_balanced, rows = len(turn) > 1, list[Sentence]()
        if is_balanced and not self._has_list and not self._takes_word(sum(map(bool, clear))):
            return []
        while len(rows) < most and (waiting := list(filter(None, clear))):
            sentence = min(waiting, key=lambda own: self._rows_of(self._value_of(own[0]))).popleft()
            value = self._value_of(sentence)
            must_keep = self._has_list and not rows  # a word that the user has listed is not dropped for balance
            if is_balanced and not must_keep and (self._is_ahead(value) or self._is_shortcut(sentence, value)):
                continue
            if self._is_new(*_duplicate_keys(sentence)):
                rows.append(sentence)
                self._counts[f"rows {value}"] += 1
                self._counts[f"negated {value}"] += is_negated(sentence.tokens)
                self._counts["doubtful"] += _is_doubtful(sentence) and not has_min_sense
                self._counts[f"last turn {value}"] = self._counts["turns"]
        return rows

    @property
    def turns(self) -> int:
        return self._counts["turns"]

    def warnings(self) -> Iterator[str]:
        rows = {value: self._rows_of(value) for value in self._values}
        if rows and max(rows.values()) - min(rows.values()) > MAX_LEAD:
            sizes = ", ".join(f"{value} {count:,}" for value, count in rows.items())
            yield f"The values of {self._attribute} differ in size: {sizes}."
        if count := self._counts["doubtful"]:
            yield f"{count:,} rows have a sense below {GOOD_SENSE}, since this generator writes few that are better."

    def _clear_sentences(self, sentences: list[Sentence], has_min_sense: bool) -> Iterator[Sentence]:
        """Yields the sentences that make sense and clearly have their labels. Real sentences always pass.

        Discriminators differ in confidence, so a label also passes if its probability reaches that label's running
        mean.
        """
        counts = self._counts
        for sentence in sentences:
            is_clear = has_min_sense or self._has_sense(sentence)
            for attribute, probability in sentence.labels.items():
                label, points = f"{attribute}={sentence.asked_labels[attribute]}", round(10_000 * probability)
                counts.update({f"seen {label}": 1, f"points {label}": points})
                is_clear &= (
                    probability >= CLEAR_PROBABILITY or points >= counts[f"points {label}"] / counts[f"seen {label}"]
                )
            if is_clear or sentence.real:
                yield sentence

    def _has_sense(self, sentence: Sentence) -> bool:
        """Returns whether the sentence has good sense, or is among the best so far.

        The second rule lets a poor writer, or a style that the critic does not know, still produce a data set.
        """
        points = int(100 * (sentence.sense or 0))
        self._counts.update(["senses", f"sense {points}"])
        better = sum(self._counts[f"sense {higher}"] for higher in range(points + 1, 101))
        return not _is_doubtful(sentence) or better + PSEUDO_COUNT < BEST_SHARE * (
            self._counts["senses"] + PSEUDO_COUNT
        )

    def _takes_word(self, values: int) -> bool:
        """Decides whether to keep a word that has clear sentences for `values` labels.

        A word is unpaired if that is below the mean over words, since with five labels few words have them all.
        """
        if not values:
            return False
        counts = self._counts
        counts.update({"words seen": 1, "values seen": values})
        is_unpaired = values < counts["values seen"] / counts["words seen"] - 0.1
        if is_unpaired and counts["unpaired"] + 1 > UNPAIRED_SHARE * (counts["words"] + 1):
            return False
        counts.update({"words": 1, "unpaired": int(is_unpaired)})
        return True

    def _value_of(self, sentence: Sentence) -> str:
        return sentence.asked_labels.get(self._attribute or "", "")

    def _rows_of(self, value: str) -> int:
        return self._counts[f"rows {value}"]

    def _is_ahead(self, value: str) -> bool:
        """Returns whether this label must wait for another label, one that still gets rows, to catch up."""
        since = self._counts["turns"] - WAITED_TURNS
        awaited = [other for other in self._values if self._counts[f"last turn {other}"] >= since]
        return any(self._rows_of(value) - self._rows_of(other) >= MAX_LEAD for other in awaited)

    def _is_shortcut(self, sentence: Sentence, value: str) -> bool:
        """Returns whether this sentence would let a classifier predict its label from negation alone.

        A label whose rows are all negated is exempt, since it may need the negation.
        """
        negated, rows = self._counts[f"negated {value}"], self._rows_of(value)
        if sentence.real or not is_negated(sentence.tokens) or negated == rows:
            return False
        least = min(self._counts[f"negated {other}"] / (self._rows_of(other) + PSEUDO_COUNT) for other in self._values)
        return (negated + 1) / (rows + PSEUDO_COUNT) > least + NEGATION_GAP


def _is_doubtful(sentence: Sentence) -> bool:
    return sentence.sense is not None and sentence.sense < GOOD_SENSE and not sentence.real


def _duplicate_keys(sentence: Sentence) -> list[str]:
    """Returns keys that two sentences share if they differ only in word order, or in one added or replaced word."""
    bag = sorted(filter(is_word, sentence.tokens))
    shortened = [[*bag[:at], *bag[at + 1 :]] for at in range(len(bag))] if len(bag) >= FEWEST_WORDS else []
    return [" ".join(each) for each in (bag, *shortened)]
