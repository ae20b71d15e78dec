"""One round of the pretrained writer: sequential Monte Carlo over drafts that obey the constraints at every step.

A token mask can force any word into any position. So each particle has a weight: the product, over its steps, of the
probability that the model gave to the permitted tokens. A word that is forced in where it does not fit, or a sentence
that is cut short, lowers the weight sharply. Particles with a low weight are dropped early, and those with a high
weight are resampled in their place. The stored rules call the negative log weight `strain`.
"""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from wordpin.generation.constraints.base import Constraints
from wordpin.generation.constraints.decoding_plan import Pin
from wordpin.generation.writers.base import Draft, DraftCounts, Steps, request_random
from wordpin.generation.writers.pretrained.examples import Example
from wordpin.generation.writers.pretrained.guidance import LabelGuidance
from wordpin.generation.writers.pretrained.moves import Choices, Masks, Move, State, TokenMasker
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.ranking import score_of
from wordpin.generation.writers.pretrained.scoring import Scorer
from wordpin.generation.writers.pretrained.settings import PretrainedWriting
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.runtime.base import Next, Query
from wordpin.inference.runtime.tree import NO_SIGNALS, Signals, Tree
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import lowered

Shown = tuple[tuple[str, str], ...]  # the words of a prompt, each with its meaning or ""


@dataclass(frozen=True)
class PretrainedParts:
    """Everything that the pretrained writer's requests share."""

    masks: Masks
    guidance: LabelGuidance
    format: InputFormat
    scorer: Scorer  # it holds the prompt's opening, already computed
    has_signals: bool  # whether the model was tuned, and so reads position signals
    max_kept_per_round: int
    settings: PretrainedWriting
    rules: PretrainedRules


@dataclass(slots=True, eq=False)
class Particles:
    """A group of particles that have written the same tokens, and so share one node of the tree."""

    state: State
    node: int  # between `_moved` and `_grown`, this is the parent of `token`
    lengths: list[int]  # each particle's target length, in tokens
    shown: Shown
    log_probs: tuple[float, ...] = ()
    neg_log_weight: float = 0.0
    evidence: float = 0.0  # for the request's labels, from the words that are not pinned
    token: int = 0  # the token of the last move
    score: float | None = None  # cached by `_score`


class PretrainedDrafting:
    def __init__(self, parts: PretrainedParts, constraints: Constraints, seed: int) -> None:
        self._parts, self._plan, self._info = parts, constraints.plan, constraints.info
        self._rules = parts.rules.for_plan(self._plan)
        self.masker = TokenMasker(constraints, parts.masks, parts.rules, parts.settings.min_p)
        self._automaton = self.masker.automaton
        self._pins = [self._automaton.pins[at] for at in self._automaton.start().pending]
        asked = [(pin.options, pin.position) for pin in self._pins], self._plan.labels
        self._random = request_random(seed, asked)
        self._evidence = parts.guidance.of(self._plan.labels)
        self._strength = parts.guidance.strength(self._plan.labels)
        self._has_meaning = any(pin.meaning for pin in self._pins)
        hard = sum(bool(pin.position) for pin in self._pins) + (self._plan.allowed is not None) + self._has_meaning
        factor = 1 + self._rules.more_drafts * (max(len(self._pins) - 1, 0) + 2 * hard)
        usual = round((parts.settings.drafts or parts.rules.drafts) * min(factor, self._rules.most_drafts))
        self._drafts = self._rules.at_effort(usual, self._plan.effort)
        self._temperature = parts.settings.temperature or parts.rules.temperature
        if len(self._pins) > 1:
            self._temperature *= self._rules.cooling
        elif self._plan.effort == "quick":
            self._temperature *= self._rules.quick_cooling
        self.tally = DraftCounts()

    def round(self) -> Steps[list[Draft]]:
        tree, finished = self._parts.scorer.opened.branch(), list[Particles]()
        live, spent = self._starts(tree), 0
        self.tally.drafted += self._drafts
        while live:
            nodes = list(dict.fromkeys(each.node for each in live))
            answers = yield Query(tree, nodes, self.masker.groups, self.masker.listed)
            following = dict(zip(nodes, answers, strict=True))
            moved = [child for each in live for child in self._moved(each, following[each.node])]
            finished += [each for each in moved if each.state.is_done]
            unfinished = [each for each in moved if not each.state.is_done]
            behind = self._far_behind(unfinished, finished)
            spent += sum(len(each.lengths) for each in moved if each.state.is_done or each in behind)
            unfinished = self._resampled([each for each in unfinished if each not in behind], finished, spent)
            live = self._grown(tree, unfinished)
        if (lost := self._drafts - len(finished)) > 0:
            self.tally.faults["were given up as unnatural, or came out the same as another"] += lost
        gains = self._meaning_gains(tree, finished) if self._has_meaning and finished else [0.0] * len(finished)
        return list(map(self._draft_of, finished, gains))

    def _meaning_gains(self, tree: Tree, finished: list[Particles]) -> list[float]:
        """Returns the log of how much likelier each draft is with the gloss in its prompt than without.

        A word's commonest sense is likely under either prompt, so only this ratio shows that the gloss was followed.
        """
        examples = []
        for each in finished:
            path = tree.ancestor_paths[each.node][-len(each.log_probs) :]  # from the prompt's last token
            tokens, signals = [tree.tokens[node] for node in path[1:]], [tree.signals[node] for node in path]
            examples.append(Example(self._prompt(each.shown, with_meanings=False), tokens, signals, tokens))
        without = self._parts.scorer.nll(examples).tolist()
        return [sum(each.log_probs[:-1]) + nll for each, nll in zip(finished, without, strict=True)]

    def _draft_of(self, particles: Particles, meaning_gain: float) -> Draft:
        words = particles.state.words
        score = self._score(particles) + self._rules.ending_weight * particles.log_probs[-1]
        score += self._rules.meaning_weight * min(meaning_gain, self._rules.enough_meaning)
        return Draft(detokenise(words.tokens), score, words.first_pin)

    def _score(self, particles: Particles) -> float:
        if particles.score is None:
            tokens, vocabulary = lowered(self.masker.words_of(particles.state).tokens), self._info.vocabulary
            particles.score = score_of(
                tokens, particles.log_probs, particles.neg_log_weight, self._pins, vocabulary, self._rules
            )
            evidence = min(particles.evidence, self._rules.enough_evidence)
            particles.score += self._strength * self._rules.evidence_weight * evidence
        return particles.score

    def _far_behind(self, unfinished: list[Particles], finished: list[Particles]) -> list[Particles]:
        """Returns the particles to prune, whose score is far below the best.

        None are pruned if a meaning, or a label without guidance, can be scored only in a finished draft.
        """
        if self._has_meaning or (self._plan.labels and not self._evidence):
            return []
        if not unfinished or len(unfinished[0].log_probs) < self._rules.pruned_from:
            return []
        # A draft that still lacks a pin has an inflated score, so it does not count as a leader.
        leaders = sorted(
            (self._score(each) for each in (*unfinished, *finished) if not each.state.words.pending), reverse=True
        )
        if len(leaders) < self._parts.max_kept_per_round:
            return []
        standard = leaders[self._parts.max_kept_per_round - 1] - self._rules.pruning_margin
        return [each for each in unfinished if self._score(each) < standard]

    def _starts(self, tree: Tree) -> list[Particles]:
        """Creates the particles. Each is prompted with one order and choice of the pins, and gets a target length."""
        plan, lengths = self._plan, defaultdict(list)
        needed = min(max(plan.shortest, max(plan.pinned_cells, default=0) + 1), plan.longest)
        uncounted_mark = bool(self._info.end_marks) - self._automaton.end_size
        for order in itertools.islice(itertools.cycle(self._orders()), self._drafts):
            lengths[self._shown(order)].append(int(self._random.integers(needed, plan.longest + 1)) + uncounted_mark)
        opening, starts = len(tree) - 1, []
        for shown, own in lengths.items():
            *body, last = self._prompt(shown, with_meanings=True)
            starts.append(Particles(State(self._automaton.start()), tree.add(opening, body), own, shown, token=last))
        return self._grown(tree, starts)

    def _shown(self, order: list[Pin]) -> Shown:
        """Returns the pins as a prompt shows them, each in a random one of its alternatives."""
        pins, usual_case = [pin for pin in order if pin.asked], self._info.vocabulary.usual_case
        options = (own[self._random.integers(len(own))] for own in (pin.cued or pin.asked for pin in pins))
        words = [detokenise(list(map(usual_case, option)), inside=True) for option in options]
        if self._plan.in_order:  # the pins are the parts of one phrase
            return ((self._parts.format.with_gaps(words), max(pin.meaning for pin in pins)),)
        return tuple(zip(words, (pin.meaning for pin in pins), strict=True))

    def _prompt(self, shown: Shown, with_meanings: bool) -> tuple[int, ...]:
        format, labels = self._parts.format, [*self._plan.labels.values()] * self._rules.label_repeats
        words = [format.with_meaning(word, meaning) if with_meanings else word for word, meaning in shown]
        return self._parts.masks.subwords.encode([format.prompt(words, labels, self._plan.inflect)])[0]

    def _orders(self) -> list[list[Pin]]:
        """Returns several orders of the pins. The model follows its prompt's order, and few orders read well."""
        placed = [pin for pin in self._pins if pin.position]
        free = self._pins[len(placed) :]
        if self._plan.in_order:
            return [list(self._plan.pins)]
        count = min(self._rules.at_effort(self._rules.orders, self._plan.effort), math.factorial(len(free)))
        orders: dict[tuple[int, ...], None] = {}
        while len(orders) < count:
            orders[tuple(self._random.permutation(len(free)).tolist())] = None
        return [[*placed, *(free[at] for at in order)] for order in orders]

    def _moved(self, particles: Particles, following: Next) -> Iterator[Particles]:
        """Yields the groups that these particles split into after one more token, or nothing at a dead end."""
        choices = self.masker.choices(particles.state, following)
        neg_log_weight = particles.neg_log_weight - choices.log_permitted
        for move, lengths in self._drawn(choices, particles).items() if choices.moves else ():
            state = self.masker.after(particles.state, choices, move)
            yield Particles(
                state,
                particles.node,
                lengths,
                particles.shown,
                (*particles.log_probs, move.log_prob),
                neg_log_weight,
                particles.evidence + (move.kind != "pin") * self._evidence.get(move.token, 0),
                move.token,
            )

    def _drawn(self, choices: Choices, particles: Particles) -> dict[Move, list[int]]:
        """Samples a move for each particle. Returns the particles' target lengths, grouped by move."""
        settings, pull = self._parts.settings, self._rules.pin_pull * choices.urgency
        guidance = self._strength * self._rules.guidance if particles.evidence < self._rules.enough_evidence else 0
        logits = [
            move.log_prob + (pull if move.kind == "pin" else guidance * self._evidence.get(move.token, 0))
            for move in choices.moves
        ]
        best = max(logits)
        odds = (math.exp(logit - best) for logit in logits)
        weights = (each ** (1 / self._temperature) if each >= settings.min_p else 0 for each in odds)
        totals, drawn = list(itertools.accumulate(weights)), defaultdict(list)
        for length in particles.lengths:
            drawn[choices.moves[bisect.bisect_left(totals, (1 - self._random.random()) * totals[-1])]].append(length)
        return drawn

    def _resampled(self, unfinished: list[Particles], finished: list[Particles], spent: int) -> list[Particles]:
        """Returns the unfinished particles without those far below the best weight, resampled if too few are left.

        Writing a pin lowers the weight, so a particle is compared only with those, finished or not, that have written
        at least as many pins. `spent` particles have finished or were pruned, and are not replaced.
        """
        least: dict[tuple[int, int], float] = {}
        for each in sorted((*finished, *unfinished), key=lambda each: each.state.remaining):
            least[each.state.remaining] = min([each.neg_log_weight, *least.values()])

        def excess(particles: Particles) -> float:
            return particles.neg_log_weight - least[particles.state.remaining]

        unfinished = [each for each in unfinished if excess(each) < self._rules.strain_limit]
        left = spent + sum(len(each.lengths) for each in unfinished)
        missing = math.ceil(self._rules.resample_threshold * self._drafts) - left
        if unfinished and missing > 0:
            single = [(each, length) for each in unfinished for length in each.lengths]
            weights = np.exp([-excess(each) for each, _ in single])
            for at in self._random.choice(len(single), missing, p=weights / weights.sum()):
                single[at][0].lengths.append(single[at][1])
        return unfinished

    def _grown(self, tree: Tree, unfinished: list[Particles]) -> list[Particles]:
        """Adds each group's token to the tree. Particles with different position signals need different nodes."""
        live, nodes = [], dict[tuple[int, int, Signals], int]()
        for particles in unfinished:
            for signals, lengths in self._by_signals(particles).items():
                if (key := (particles.node, particles.token, signals)) not in nodes:
                    nodes[key] = tree.add(particles.node, [particles.token], [signals])
                live.append(replace(particles, node=nodes[key], lengths=lengths))
        return live

    def _by_signals(self, particles: Particles) -> dict[Signals, list[int]]:
        """Groups the particles' target lengths by the position signals that the model gets for them."""
        if not self._parts.has_signals:
            return {NO_SIGNALS: particles.lengths}
        plan, words = self._plan, self.masker.words_of(particles.state)
        # A model that is told its length may stop in mid-phrase to meet it, so it is told only when necessary.
        is_roomy = plan.longest - plan.shortest >= self._rules.free_range
        is_free = is_roomy and plan.shortest - words.size <= self._rules.usual_length
        to_pin, unwritten, found = self._automaton.gap(words), len(words.pending), defaultdict(list)
        for length in particles.lengths:
            to_end = None if is_free else max(length - words.size, 1 + unwritten)
            found[self._parts.format.signals(to_pin, to_end, unwritten)].append(length)
        return found
