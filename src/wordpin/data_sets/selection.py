"""Chooses a data set's rows among the sentences of a turn: the clear ones, in balance, and no two alike.

It looks only at what came before, in order, so the rows are the same wherever the sentences were written. All that it
remembers is in `counts` and `is_new`, which a run stores with its progress.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator

from wordpin.data_sets.negation import is_negated
from wordpin.data_sets.requests import DataSet
from wordpin.generation.request import Request
from wordpin.generation.sentence import Answer, Sentence
from wordpin.text.marks import is_word

GOOD_SENSE = 0.9  # is always enough. A request may have a floor of its own
BEST_SHARE = 0.3  # of a writer's sentences that are kept, if fewer have good sense
CLEAR = 0.85  # a label's probability that is always enough
UNPAIRED_SHARE = 0.3  # of the words that are kept, which may lack a value
LEAD = 2  # rows by which one value may be ahead of another
WAITED_TURNS = 20  # for a value that gets no row, before the others go on without it
NEGATION_GAP = 0.1  # between the values' shares of rows with a negation
FIRST_ROWS = 10  # are added to a count, so that an early share is not taken too seriously
FEWEST_WORDS = 5  # a shorter sentence is changed by any one word

IsNew = Callable[..., bool]  # whether none of the keys has been seen. If so, it remembers them all


class Selection:
    def __init__(self, data_set: DataSet, counts: Counter[str], is_new: IsNew) -> None:
        self._attribute, self._values, self._has_list = data_set.attribute, data_set.values, bool(data_set.listed)
        self._counts, self._is_new = counts, is_new

    def rows(self, turn: list[Request], answers: list[Answer], most: int) -> list[Sentence]:
        """The value with the fewest rows always chooses next. So a word is kept under every value that suits it."""
        self._counts["turns"] += 1
        has_own_sense = "min_sense" in turn[0].values
        clear = [deque(self._clear(answer.sentences, has_own_sense)) for answer in answers]
        is_balanced, rows = len(turn) > 1, list[Sentence]()
        if is_balanced and not self._has_list and not self._takes_word(sum(map(bool, clear))):
            return []
        while len(rows) < most and (waiting := list(filter(None, clear))):
            sentence = min(waiting, key=lambda own: self._rows_of(self._value_of(own[0]))).popleft()
            value = self._value_of(sentence)
            is_owed = self._has_list and not rows  # a word that the user has listed is not dropped for balance
            if is_balanced and not is_owed and (self._is_ahead(value) or self._is_shortcut(sentence, value)):
                continue
            if self._is_new(*_keys_of(sentence)):
                rows.append(sentence)
                self._counts[f"rows {value}"] += 1
                self._counts[f"negated {value}"] += is_negated(sentence.tokens)
                self._counts["doubtful"] += _is_doubtful(sentence) and not has_own_sense
                self._counts[f"last turn {value}"] = self._counts["turns"]
        return rows

    @property
    def turns(self) -> int:
        return self._counts["turns"]

    def warnings(self) -> Iterator[str]:
        rows = {value: self._rows_of(value) for value in self._values}
        if rows and max(rows.values()) - min(rows.values()) > LEAD:
            sizes = ", ".join(f"{value} {count:,}" for value, count in rows.items())
            yield f"The values of {self._attribute} differ in size: {sizes}."
        if count := self._counts["doubtful"]:
            yield f"{count:,} rows have a sense below {GOOD_SENSE}, since this generator writes few that are better."

    def _clear(self, sentences: list[Sentence], has_own_sense: bool) -> Iterator[Sentence]:
        """Discriminators differ in how sure they ever are, so a label must be as likely as that label usually is."""
        counts = self._counts
        for sentence in sentences:
            is_clear = has_own_sense or self._has_sense(sentence)
            for attribute, probability in sentence.labels.items():
                label, points = f"{attribute}={sentence.asked_labels[attribute]}", round(10_000 * probability)
                counts.update({f"seen {label}": 1, f"points {label}": points})
                is_clear &= probability >= CLEAR or points >= counts[f"points {label}"] / counts[f"seen {label}"]
            if is_clear or sentence.real:
                yield sentence

    def _has_sense(self, sentence: Sentence) -> bool:
        """A poor writer, or a style that the critic does not know, must still give a data set."""
        points = int(100 * (sentence.sense or 0))
        self._counts.update(["senses", f"sense {points}"])
        better = sum(self._counts[f"sense {higher}"] for higher in range(points + 1, 101))
        return not _is_doubtful(sentence) or better + FIRST_ROWS < BEST_SHARE * (self._counts["senses"] + FIRST_ROWS)

    def _takes_word(self, values: int) -> bool:
        """It has clear sentences for so many values. Among five stars few words have all, so the mean counts."""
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
        since = self._counts["turns"] - WAITED_TURNS
        awaited = [other for other in self._values if self._counts[f"last turn {other}"] >= since]
        return any(self._rows_of(value) - self._rows_of(other) >= LEAD for other in awaited)

    def _is_shortcut(self, sentence: Sentence, value: str) -> bool:
        """Whether one more negation would give the value away. One that has only ever come with a negation needs it."""
        negated, rows = self._counts[f"negated {value}"], self._rows_of(value)
        if sentence.real or not is_negated(sentence.tokens) or negated == rows:
            return False
        least = min(self._counts[f"negated {other}"] / (self._rows_of(other) + FIRST_ROWS) for other in self._values)
        return (negated + 1) / (rows + FIRST_ROWS) > least + NEGATION_GAP


def _is_doubtful(sentence: Sentence) -> bool:
    return sentence.sense is not None and sentence.sense < GOOD_SENSE and not sentence.real


def _keys_of(sentence: Sentence) -> list[str]:
    """Two sentences share a key if they differ only in their order, or in one word that is added or replaced."""
    bag = sorted(filter(is_word, sentence.tokens))
    shortened = [[*bag[:at], *bag[at + 1 :]] for at in range(len(bag))] if len(bag) >= FEWEST_WORDS else []
    return [" ".join(each) for each in (bag, *shortened)]
