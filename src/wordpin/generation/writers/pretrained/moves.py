"""Translates what the `WordAutomaton` permits into moves over a model's subword tokens."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from torch import Tensor

from wordpin.calls import stop_if_over
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints.automaton import NextMoves, PartialDraft, WordAutomaton, Wording
from wordpin.generation.constraints.base import Constraint, Constraints
from wordpin.generation.constraints.values import KEPT_LISTS
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.runtime.base import Likeliest, Next, Runtime, TokenGroup
from wordpin.text.lexicon import Lexicon
from wordpin.text.marks import END_MARKS


class State(NamedTuple):
    """A partial draft, which may end in the middle of a word or a pin."""

    words: PartialDraft
    begun: str = ""  # the last word, while more subword tokens may still extend it
    queue: tuple[int, ...] = ()  # the rest of a pin's tokens
    is_done: bool = False

    @property
    def remaining(self) -> tuple[int, int]:
        """A sort key, which is lower for a draft that has less of its pins left to write."""
        return -1 if self.is_done else len(self.words.pending), len(self.queue)


class Move(NamedTuple):
    kind: Literal["start", "continue", "mark", "pin", "queued", "stop"]
    token: int
    log_prob: float
    wording: Wording | None = None  # for a move of the kind "pin"


class Choices(NamedTuple):
    moves: list[Move]  # none at a dead end
    log_permitted: float  # the log of the probability that the model gives to all that is permitted
    urgency: float = 0
    closed: PartialDraft | None = None  # the draft, if the word that was begun ends here


class Masks:
    """Caches masks of the subword tokens that may start a word. Requests with the same word list share a mask."""

    def __init__(self, subwords: Subwords, runtime: Runtime, vocabulary: Vocabulary) -> None:
        self.subwords, self.runtime, self._vocabulary = subwords, runtime, vocabulary
        self.continuations, self._starts = runtime.mask(subwords.continuations), runtime.mask(subwords.word_starts)
        # The caches belong to the instance, so that they are freed with the model.
        self._permitted = lru_cache(2 * KEPT_LISTS)(self._permitted_by)
        self._listed = lru_cache(KEPT_LISTS)(self._starts_of)

    def starts(self, constraints: Constraints) -> Tensor:
        mask = self._starts
        for constraint in constraints.masking:
            # The first token of a listed word need be no listed word itself.
            listed = constraint.word_list
            mask = mask * (self._listed(listed) if listed else self._permitted(constraint))
        return mask

    def _permitted_by(self, constraint: Constraint) -> Tensor:
        texts, permits = self.subwords.texts, constraint.permits
        return self.runtime.mask([token for token in self.subwords.word_starts if permits(texts[token][1:].lower())])

    def _starts_of(self, allowed: Lexicon) -> Tensor:
        firsts: set[int] = set()
        for word in allowed.words:
            stop_if_over()
            cases = [f" {self._vocabulary.usual_case(word)}", f" {word.capitalize()}"]
            firsts.update(tokens[0] for tokens in self.subwords.encode(cases) if tokens)
        return self.runtime.mask(sorted(firsts))


class TokenMasker:
    """Decides, for one request, which subword tokens may come next and what state each leads to."""

    def __init__(self, constraints: Constraints, masks: Masks, rules: PretrainedRules, min_p: float) -> None:
        self.automaton, self._subwords, self._rules = (
            WordAutomaton(constraints, rules.short_word),
            masks.subwords,
            rules,
        )
        self._tokeniser, self._is_masked = constraints.info.tokeniser, bool(constraints.masking)
        self._log_min_p = math.log(min_p) if min_p else -math.inf
        wordings = itertools.chain.from_iterable(self.automaton.wordings)
        self._spellings = {wording: self._subwords.of_phrase(wording.tokens) for wording in wordings}
        size = masks.runtime.vocabulary_size
        self.groups = [
            TokenGroup(masks.starts(constraints), min(rules.top_words, size)),
            TokenGroup(masks.continuations, min(rules.top_continuations, size)),
        ]
        listed = [*self._spellings.values(), *self._subwords.marks.values(), self._subwords.letters]
        self._columns = {token: at for at, token in enumerate(sorted({self._subwords.line_end}.union(*listed)))}
        self.listed = masks.runtime.tensor(list(self._columns))

    def words_of(self, state: State) -> PartialDraft:
        """Returns the draft's words, counting an unfinished one as whole."""
        return self.automaton.extended(state.words, (state.begun,)) if state.begun else state.words

    def choices(self, state: State, following: Next) -> Choices:
        """Returns the permitted moves, given the model's probabilities for the next token."""
        if state.queue:
            move = Move("queued", state.queue[0], following.listed[self._columns[state.queue[0]]])
            return Choices([move], move.log_prob)
        (starts, continuations), closed = following.groups, self._closed(state)
        moves, permitted, urgency = list[Move](), list[float](), 0.0
        if closed:
            options = self.automaton.options(closed)
            moves, urgency = list(self._fixed_moves(options, following)), options.urgency
            # Unless a mask has taken it out, a pin's first token is among the starts of words, and counted with them.
            is_counted = options.may_add_word and not self._is_masked
            permitted += {m.token: m.log_prob for m in moves if not (m.kind == "pin" and is_counted)}.values()
            if options.may_add_word:
                permitted.append(starts.total)
                moves += self._starts(starts, moves)
        if 0 < len(state.begun) < self._rules.longest_word:
            floor = max((move.log_prob for move in moves), default=-math.inf) + self._log_min_p
            own = self._continuations(state.begun, zip(*continuations[:2], strict=True), floor)
            if not own and not moves:
                letters = ((token, following.listed[self._columns[token]]) for token in self._subwords.letters)
                own = self._continuations(state.begun, letters, floor)
            moves += own
            permitted += (move.log_prob for move in own)
        return Choices(moves, min(_log_sum(permitted), 0), urgency, closed)

    def after(self, state: State, choices: Choices, move: Move) -> State:
        """Returns the state that a move leads to."""
        text, closed = self._subwords.texts[move.token], choices.closed or state.words
        match move.kind:
            case "queued":
                return state._replace(queue=state.queue[1:])
            case "start":
                return State(closed, text[1:])
            case "continue":
                return self._as_pin(state.words, state.begun + text) or State(state.words, state.begun + text)
            case "pin":
                assert move.wording
                return State(self.automaton.with_pin(closed, move.wording), queue=self._spellings[move.wording][1:])
            case "mark":
                return State(self.automaton.extended(closed, (text,)), is_done=text in END_MARKS)
        return State(closed, is_done=True)

    def _closed(self, state: State) -> PartialDraft | None:
        """Returns the draft with its unfinished word ended here, or None if the word may not end here."""
        word = state.begun
        if not word:
            return state.words
        if word.endswith("-"):
            return None
        return self.automaton.with_word(state.words, (word,) if word.isalpha() else tuple(self._tokeniser.cased(word)))

    def _fixed_moves(self, options: NextMoves, following: Next) -> Iterator[Move]:
        def log_prob(token: int) -> float:
            return following.listed[self._columns[token]]

        for wording in options.wordings:
            yield Move("pin", first := self._spellings[wording][0], log_prob(first), wording)
        for mark in options.punctuation:
            if tokens := self._subwords.marks.get(mark):
                yield Move("mark", tokens[0], _log_sum(list(map(log_prob, tokens))))
        if options.may_stop:
            yield Move("stop", self._subwords.line_end, log_prob(self._subwords.line_end))

    def _starts(self, starts: Likeliest, others: list[Move]) -> list[Move]:
        """Returns the likely moves that start a free word, except tokens that `others` already has as a whole pin."""
        pins = {move.token for move in others if move.wording and len(self._spellings[move.wording]) == 1}
        moves: list[Move] = []
        for token, log_prob in zip(starts.tokens, starts.log_probs, strict=True):
            if log_prob == -math.inf or (moves and log_prob < moves[0].log_prob + self._log_min_p):
                break
            if token not in pins:
                moves.append(Move("start", token, log_prob))
        return moves

    def _continuations(self, begun: str, offered: Iterable[tuple[int, float]], floor: float) -> list[Move]:
        """Returns the moves above `floor` that continue the unfinished word towards a permitted one."""
        texts, permits_start = self._subwords.texts, self.automaton.permits_start
        likely = ((token, log_prob) for token, log_prob in offered if log_prob > floor)
        return [Move("continue", token, log_prob) for token, log_prob in likely if permits_start(begun + texts[token])]

    def _as_pin(self, words: PartialDraft, word: str) -> State | None:
        """Returns the state with a pin written, if the model has just spelt out that pin by itself."""
        if word.lower() not in self.automaton.plan.pinned_tokens:
            return None
        wordings = (wording for wording in self.automaton.options(words).wordings if wording.tokens == (word,))
        return next((State(self.automaton.with_pin(words, wording)) for wording in wordings), None)


def _log_sum(log_probs: list[float]) -> float:
    best = max(log_probs, default=-math.inf)
    return best + math.log(sum(math.exp(each - best) for each in log_probs)) if best > -math.inf else best
