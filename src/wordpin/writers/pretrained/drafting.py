"""One round of the pretrained writer: sequential Monte Carlo over drafts that obey the constraints at every step.

A mask can force any word into any place, so each draft keeps count of its strain: how much of the model's
probability the masks took away. A word forced in where it does not fit, or a sentence cut short, is a great strain.
Strained drafts are given up early, and the least strained are copied in their place.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.constraints.allow import Allow
from wordpin.constraints.base import Constraints
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.text import marks
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import phrases
from wordpin.turns import checkpoint
from wordpin.writers.base import Draft, Tally
from wordpin.writers.pretrained.moves import Grammar, Move, Openings, Partial
from wordpin.writers.pretrained.scoring import Scorer
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.tree import Signals, Tree
from wordpin.writers.rules import PretrainedRules

Classify = Callable[[list[list[str]], dict[str, str]], list[dict[str, float]]]


@dataclass(frozen=True)
class PretrainedParts:
    scorer: Scorer
    opened: Tree  # with the opening computed
    vocabulary: Vocabulary  # the corpus's; empty for a model that is used as it is
    classify: Classify
    ends_in_marks: bool
    is_english: bool
    kept: int
    settings: PretrainedWriting
    rules: PretrainedRules


@dataclass(frozen=True, slots=True)
class Particle:
    draft: Partial
    node: int
    aim: int  # a length in the range, in tokens
    log_probs: tuple[float, ...] = ()
    strain: float = 0.0


class _Likeliest(NamedTuple):
    """Of one kind of piece, after each node."""

    pieces: list[list[int]]
    totals: list[float]  # the log-probability of the whole kind


class PretrainedDrafting:
    def __init__(self, parts: PretrainedParts, constraints: Constraints, seed: int) -> None:
        self._parts, self._constraints, self._rules = parts, constraints, parts.rules
        pieces, device = parts.scorer.pieces, parts.scorer.network.device
        self.grammar = Grammar(
            constraints, pieces, parts.vocabulary, parts.ends_in_marks, parts.is_english, parts.rules
        )
        self._beginnings, self._endings = (
            torch.tensor(ids, device=device) for ids in (self.grammar.beginnings, pieces.endings)
        )
        pins = self.grammar.pins
        self._order = sorted(range(len(pins)), key=lambda at: (pins[at].position or math.inf, pins[at].options))
        # Mix the request into the seed, so that two requests with one seed draw independently.
        asked = repr(([(pins[at].options, pins[at].position) for at in self._order], constraints[Labels].values))
        self._random = np.random.default_rng([seed, *hashlib.sha256(asked.encode()).digest()[:16]])
        hard = sum(bool(pin.position) for pin in pins) + constraints[Allow].masks
        factor = min(1 + self._rules.more_drafts * (max(len(pins) - 1, 0) + 2 * hard), self._rules.most_drafts)
        self._drafts, self._seen = round(parts.settings.drafts * factor), set[tuple[str, ...]]()
        self.tally, self.kept = Tally(Counter()), parts.kept

    def round(self) -> list[Draft]:
        finished = [particle for particle in self.sample() if self._is_sound(particle)]
        tokens, wanted = [list(particle.draft.tokens) for particle in finished], self._constraints[Labels]
        shown = [[detokenise(cased[:1]), *cased[1:]] for cased in tokens]  # with the capital that the text will have
        labels = self._parts.classify(shown, wanted.values) if wanted.values and tokens else [{} for _ in tokens]
        return [
            Draft(
                detokenise(cased),
                [t.lower() for t in cased],
                self.score(particle, found),
                found,
                particle.draft.first_pin,
            )
            for particle, cased, found in zip(finished, tokens, labels, strict=True)
        ]

    def sample(self) -> list[Particle]:
        tree, finished = self._parts.opened.branch(), list[Particle]()
        live = self._starts(tree)
        self.tally.drafted += len(live)
        while live:
            checkpoint()
            nodes = {node: row for row, node in enumerate(dict.fromkeys(particle.node for particle in live))}
            log_probs = self._parts.scorer.network(tree, list(nodes))
            words = _likeliest(log_probs, self._beginnings, self._rules.top_words)
            endings = _likeliest(log_probs, self._endings, self._rules.top_endings)
            table, moved = log_probs.cpu().numpy(), []
            for particle in live:
                row = nodes[particle.node]
                moved += self._moved(particle, table[row], words, endings, row)
            finished += [particle for particle, _ in moved if particle.draft.is_done]
            going = self._resampled([pair for pair in moved if not pair[0].draft.is_done], finished)
            live, children = [], dict[tuple[int, int, Signals], int]()
            for particle, piece in going:
                key = particle.node, piece, self._signals(particle)
                if key not in children:
                    children[key] = tree.add(particle.node, [piece], [key[2]])
                live.append(replace(particle, node=children[key]))
        if len(finished) < self._drafts:
            self.tally.faults["found no natural way to meet the request"] += self._drafts - len(finished)
        return finished

    def score(self, particle: Particle, labels: dict[str, float]) -> float:
        rules, tokens = self._rules, [token.lower() for token in particle.draft.tokens]
        own = self._unpinned(tokens)
        counts = Counter(token for token in tokens if self._rank(token) > rules.function_words)
        stems = {token[: rules.stem_letters] for token in counts - Counter(own)}
        return (
            fmean(particle.log_probs)
            + rules.ending_weight * particle.log_probs[-1]
            - rules.strain_weight * particle.strain
            - rules.piece_cost * len(particle.log_probs)
            + rules.rarity_credit * fmean([math.log(self._rank(token)) for token in own] or [0])
            - rules.repeated_word * (counts.total() - len(counts))
            - rules.echoed_pin * sum(token in counts and token[: rules.stem_letters] in stems for token in own)
            + rules.label_weight * sum(math.log(probability + 1e-9) for probability in labels.values())
        )

    def _rank(self, token: str) -> int:
        """By frequency in the corpus. A word that it lacks is placed by its length, so a made-up one earns little."""
        return self._parts.vocabulary.ids.get(token, len(token) * self._rules.ranks_a_letter)

    def _unpinned(self, tokens: list[str]) -> list[str]:
        left = Counter(tokens)
        for pin in self.grammar.pins:
            left -= next((option for option in map(Counter, pin.options) if option <= left), Counter())
        return list(left.elements())

    def _starts(self, tree: Tree) -> list[Particle]:
        """Each draft is shown one of a pin's alternatives, and is told one of the lengths."""
        pins, length, parts = [self.grammar.pins[at] for at in self._order], self._constraints[Length], self._parts
        needed = max([length.shortest, *(pin.position + pin.size for pin in pins if pin.position)])
        opening, nodes, starts = len(tree.pieces) - 1, dict[tuple[object, ...], int](), []
        for _ in range(self._drafts):
            shown = [pin.asked[self._random.integers(len(pin.asked))] for pin in pins if pin.asked]
            words = [detokenise(list(map(parts.vocabulary.usual_case, o)), inside=True) for o in shown]
            prompt = parts.scorer.network.format.prompt(
                words, self._constraints[Labels].values.values(), self._constraints[Inflect].is_on
            )
            aim = int(self._random.integers(min(needed, length.longest), length.longest + 1))
            start = Particle(Partial(tuple(self._order)), opening, aim + parts.ends_in_marks - self.grammar.end_size)
            *body, last = parts.scorer.pieces.encode([prompt])[0]
            if (prompt,) not in nodes:
                nodes[prompt,] = tree.add(opening, body)
            if (key := (prompt, self._signals(start))) not in nodes:
                nodes[key] = tree.add(nodes[prompt,], [last], [key[1]])
            starts.append(replace(start, node=nodes[key]))
        return starts

    def _signals(self, particle: Particle) -> Signals:
        if not self._parts.scorer.network.settings:
            return Signals()
        size, pending = self.grammar.size(particle.draft), [self.grammar.pins[at] for at in particle.draft.pending]
        to_pin = min((pin.position - size - 1 for pin in pending if pin.position), default=None)
        # Told its length, a model will stop in mid-phrase to meet it. So it is told only where it must be.
        length, to_end = self._constraints[Length], max(particle.aim - size, 1 + len(pending))
        is_free = (
            length.longest - length.shortest >= self._rules.free_range
            and length.shortest - size <= self._rules.usual_length
        )
        return self._parts.scorer.network.format.signals(to_pin, None if is_free else to_end, len(pending))

    def _moved(
        self, particle: Particle, log_probs: NDArray[np.float32], words: _Likeliest, endings: _Likeliest, row: int
    ) -> list[tuple[Particle, int]]:
        """The particle after one more piece, and that piece; nothing at a dead end."""
        settings, draft = self._parts.settings, particle.draft
        openings = self.grammar.openings(draft)
        moves = self._moves(openings, words.pieces[row], endings.pieces[row])
        if not moves:
            return []
        listed = {move.piece for move in openings.moves if not (move.kind == "pin" and openings.may_begin)}
        totals = [words.totals[row]] * openings.may_begin + [endings.totals[row]] * openings.may_extend
        pulled = [
            move.piece
            for move in openings.moves
            if move.kind == "pin" and openings.may_begin and self._constraints.mask
        ]
        permitted = min(float(np.logaddexp.reduce([*totals, *log_probs[[*listed, *pulled]]])), 0)
        logits = log_probs[[move.piece for move in moves]].astype(np.float64)
        logits += self._rules.pin_pull * openings.urgency * np.array([move.kind == "pin" for move in moves])
        odds = np.exp(logits - logits.max())
        weights = np.cumsum((odds >= settings.min_p) * odds ** (1 / settings.temperature))
        move = moves[weights.searchsorted((1 - self._random.random()) * weights[-1])]
        history = (*particle.log_probs, float(log_probs[move.piece]))
        following = Particle(
            self.grammar.after(draft, move), particle.node, particle.aim, history, particle.strain - permitted
        )
        return [(following, move.piece)]

    @staticmethod
    def _moves(openings: Openings, words: list[int], endings: list[int]) -> list[Move]:
        whole_pins = {move.piece for move in openings.moves if move.kind == "pin" and not move.rest}
        moves = [Move("begin", piece) for piece in words if piece not in whole_pins] if openings.may_begin else []
        return moves + [Move("extend", piece) for piece in endings if openings.may_extend] + openings.moves

    def _resampled(self, going: list[tuple[Particle, int]], finished: list[Particle]) -> list[tuple[Particle, int]]:
        """A draft is measured only against those that are as far on: one that puts off a pin has yet to pay for it."""
        least: dict[tuple[int, int], float] = {}
        for particle in sorted((*finished, *(pair[0] for pair in going)), key=lambda p: p.draft.remaining):
            least[particle.draft.remaining] = min([particle.strain, *least.values()])

        def excess(particle: Particle) -> float:
            return particle.strain - least[particle.draft.remaining]

        going = [pair for pair in going if excess(pair[0]) < self._rules.strain_limit]
        missing = math.ceil(self._rules.fewest_share * self._drafts) - len(going) - len(finished)
        if not going or missing <= 0:
            return going
        weights = np.exp([-excess(particle) for particle, _ in going])
        return going + [going[at] for at in self._random.choice(len(going), missing, p=weights / weights.sum())]

    def _is_sound(self, particle: Particle) -> bool:
        tokens = [token.lower() for token in particle.draft.tokens]
        pinned = {pair for pin in self.grammar.pins for option in pin.options for pair in phrases(option, 2)}
        pairs = Counter(pair for pair in phrases(tokens, 2) if pair not in pinned)
        wording = tuple(filter(marks.is_word, tokens))
        if not marks.is_balanced(tokens):
            self.tally.faults["left a quote or bracket open"] += 1
        elif max(pairs.values(), default=0) > 1:
            self.tally.faults["went in a loop"] += 1
        elif wording in self._seen:
            self.tally.faults["repeated an earlier draft"] += 1
        else:
            self._seen.add(wording)
            return True
        return False


def _likeliest(log_probs: Tensor, kind: Tensor, count: int) -> _Likeliest:
    own = log_probs.index_select(1, kind)
    return _Likeliest(kind[own.topk(min(count, len(kind))).indices].tolist(), own.logsumexp(1).tolist())
