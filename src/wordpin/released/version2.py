"""The pretrained writer and the search of releases 0.1.0 and 0.2.0, frozen so that their receipts replay.

Never change what this module computes, or tidy it. It keeps the words of its day: a piece is a subword token.
"""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from statistics import fmean
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wordpin.constraints.allow import Allow
from wordpin.constraints.ban import Ban
from wordpin.constraints.base import Constraints
from wordpin.constraints.brief import Pin
from wordpin.constraints.inflect import Inflect
from wordpin.constraints.labels import Labels
from wordpin.constraints.length import Length
from wordpin.constraints.words import Words
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.hub.loading import load_model, load_tokenizer
from wordpin.runtime.adapters import Adapters
from wordpin.runtime.linear import can_pack
from wordpin.text import marks
from wordpin.text.detokenise import CLITIC, NO_SPACE_BEFORE, detokenise
from wordpin.text.forms import is_wrong_article
from wordpin.text.marks import END_MARKS, INNER_MARKS
from wordpin.text.rules import TITLES
from wordpin.text.tokens import Phrase, phrases
from wordpin.writers.base import Tally
from wordpin.writers.pretrained.discriminators import Probes
from wordpin.writers.pretrained.prompts import InputFormat
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.untuned import SETTINGS_V2
from wordpin.writers.pretrained.writer import PretrainedWriter
from wordpin.writers.rules import OPENING_V2, PRETRAINED_RULES_V2

ROOT, BATCH, ROWS, READ_AT = -1, 12, 14, 2 / 3
LONGEST_WORD, SHORT_WORD, RANKS_A_LETTER = 16, 4, 12
FORMAT = InputFormat()
BEGINNING = re.compile(r" [^\W\d_]+")
ENDING = re.compile(r"['-]?[^\W\d_]+|-")
ABBREVIATION = re.compile(rf"(?i) (?:{TITLES}|etc|jr|sr)")

Signals = tuple[int, int, int]
Trie = dict[tuple[int, ...], set[int]]
Classify = Callable[[list[list[str]], dict[str, str]], list[dict[str, float]]]
Reranker = Callable[[list[str]], NDArray[np.float64]]


class Draft(NamedTuple):
    text: str
    tokens: list[str]
    score: float
    labels: dict[str, float]
    first_pin: tuple[int, str] | None


@dataclass
class Tree:
    pieces: list[int] = field(default_factory=list)
    signals: list[Signals] = field(default_factory=list)
    lines: list[list[int]] = field(default_factory=list)  # each node's ancestors, and itself
    cache: Any = None  # of the first `computed` nodes
    computed: int = 0

    def add(self, parent: int, pieces: Sequence[int], signals: Sequence[Signals] | None = None) -> int:
        """Hangs a chain of pieces under a node, and returns the last."""
        for piece, signal in zip(pieces, signals or [(0, 0, 0)] * len(pieces), strict=True):
            self.lines.append([*(self.lines[parent] if parent != ROOT else ()), len(self.pieces)])
            parent = len(self.pieces)
            self.pieces.append(piece)
            self.signals.append(signal)
        return parent

    def new_nodes(self, device: torch.device, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Of those not yet computed: pieces [1, new], signals [new, 3], positions [1, new] and the attention mask."""
        lines = self.lines[self.computed :]
        mask = np.ones((len(lines), len(self.lines)), dtype=bool)
        mask[np.repeat(np.arange(len(lines)), list(map(len, lines))), np.concatenate(lines)] = False
        hidden = torch.from_numpy(mask).to(device, dtype)[None, None] * torch.finfo(dtype).min
        columns = [self.pieces[self.computed :]], self.signals[self.computed :], [[len(line) - 1 for line in lines]]
        pieces, signals, positions = (torch.tensor(column, device=device) for column in columns)
        return pieces, signals, positions, hidden

    def branch(self) -> Self:
        """A tree that goes on from here, and leaves this one as it is."""
        from transformers import DynamicCache

        cache = DynamicCache([(layer.keys, layer.values) for layer in self.cache.layers]) if self.cache else None
        return type(self)([*self.pieces], [*self.signals], [*self.lines], cache, self.computed)


class Pieces:
    def __init__(self, tokenizer: Any, name: str) -> None:
        self._tokenizer = tokenizer
        self.start: int = next((i for i in (tokenizer.bos_token_id, tokenizer.eos_token_id) if i is not None), -1)
        if self.start < 0:
            raise UserError(f"The tokenizer of {name} has no start token. Set bos_token in its tokenizer_config.json.")
        # Some tokenizers drop or add a space at the start of a text, so all is read and written after a line break.
        self._anchor: list[int] = tokenizer.encode("\n", add_special_tokens=False)
        self.line_end = self._anchor[-1]

    def encode(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        if not texts:
            return []
        # With special tokens split, a word such as "<|im_end|>" stays text.
        rows = self._tokenizer([f"\n{text}" for text in texts], add_special_tokens=False, split_special_tokens=True)
        return [tuple(row[len(self._anchor) :]) for row in rows["input_ids"]]

    def of_phrase(self, tokens: Sequence[str]) -> tuple[int, ...]:
        """As it stands inside a sentence."""
        return self.encode([detokenise(["_", *tokens], inside=True)[1:]])[0]

    def by_token(self, tokens: Sequence[str]) -> list[tuple[int, ...]]:
        return self.encode(
            [token if token in NO_SPACE_BEFORE or CLITIC.fullmatch(token) else f" {token}" for token in tokens]
        )

    @cached_property
    def texts(self) -> list[str]:
        rows = [[*self._anchor, piece] for piece in range(len(self._tokenizer))]
        return [text.partition("\n")[2] for text in self._tokenizer.batch_decode(rows)]

    @cached_property
    def beginnings(self) -> list[int]:
        """The pieces that start a word."""
        return [
            i for i, text in enumerate(self.texts) if BEGINNING.fullmatch(text) and not ABBREVIATION.fullmatch(text)
        ]

    @cached_property
    def endings(self) -> list[int]:
        """The pieces that carry a word on."""
        return [piece for piece, text in enumerate(self.texts) if ENDING.fullmatch(text)]

    @cached_property
    def marks(self) -> dict[str, int]:
        """Those that a writer adds by itself. A semicolon or a colon mostly joins two halves that do not belong."""
        marks = [*END_MARKS, *(mark for mark in INNER_MARKS if mark not in "$%;:")]
        return {mark: pieces[0] for mark, pieces in zip(marks, self.encode(marks), strict=True) if len(pieces) == 1}


class PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        bias = None if layer.bias is None else layer.bias.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.float(), bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


class Network:
    def __init__(self, writer: PretrainedWriter) -> None:
        adapters = Adapters.load(writer.folder) if writer.folder else Adapters()
        self.device, self.table = writer.runtime.device, adapters.signal_table(writer.runtime.device)
        on_cuda, lm = self.device.type == "cuda", load_model(writer.base, dtype="auto")
        for name in adapters.layers:
            layer, change = lm.get_submodule(name).float(), adapters.change(name)
            layer.weight += change if isinstance(layer, nn.Linear) else change.T
        for name, layer in list(lm.named_modules()) if not on_cuda and can_pack() else ():
            if isinstance(layer, nn.Linear):
                lm.set_submodule(name, PackedLinear(layer))
        self.lm = (lm if on_cuda and not writer.folder else lm.float()).to(self.device)

    def __call__(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        return self._run(tree, nodes).logits[0].float().log_softmax(1)

    def states(self, tree: Tree) -> Tensor:
        layers = self._run(tree, [len(tree.pieces) - 1], output_hidden_states=True).hidden_states
        return layers[round(READ_AT * (len(layers) - 1))][0].float()

    def _run(self, tree: Tree, nodes: Sequence[int], **more: Any) -> Any:
        table = self.lm.get_input_embeddings()
        pieces, signals, positions, mask = tree.new_nodes(self.device, table.weight.dtype)
        inputs = table(pieces)
        if self.table is not None:
            offsets = ROWS * torch.arange(signals.shape[1], device=self.device)
            inputs = inputs + (self.table[signals + offsets] * (signals > 0)[..., None]).sum(1)
        kept = torch.tensor(nodes, device=self.device) - tree.computed
        tree.computed = len(tree.pieces)
        return self.lm(
            inputs_embeds=inputs,
            position_ids=positions,
            attention_mask=mask,
            cache=tree.cache,
            use_cache=tree.cache is not None,
            logits_to_keep=kept,
            **more,
        )


@dataclass(frozen=True)
class Scorer:
    network: Network
    pieces: Pieces
    opening: str

    def new_tree(self) -> tuple[Tree, int]:
        tree = Tree()
        return tree, tree.add(ROOT, [self.pieces.start, *self.pieces.encode([self.opening])[0]])

    def features(self, sentences: list[list[str]]) -> NDArray[np.float32]:
        rows = []
        for first in range(0, len(sentences), BATCH):
            (tree, opening), spans = self.new_tree(), []
            for tokens in sentences[first : first + BATCH]:
                *body, colon = self.pieces.encode([FORMAT.end])[0]
                chain = [colon, *(piece for pieces in self.pieces.by_token(tokens) for piece in pieces)]
                last = tree.add(tree.add(opening, body), chain, [(0, 0, 1)] * len(chain))
                spans.append(tree.lines[last][-len(chain) :])
            states = self.network.states(tree)
            rows += [states[span[1:]].mean(0) + states[span[-1]] for span in spans]
        return torch.stack(rows).cpu().numpy()


class Move(NamedTuple):
    kind: Literal["begin", "extend", "mark", "pin", "forced", "stop"]
    piece: int
    pin: int = -1
    tokens: Phrase = ()  # of a pin
    rest: tuple[int, ...] = ()  # of its pieces


@dataclass(frozen=True, slots=True)
class Partial:
    pending: tuple[int, ...]  # the pins that are not yet written
    tokens: Phrase = ()
    word: str = ""  # begun, and not known to be whole
    word_pieces: tuple[int, ...] = ()
    queue: tuple[int, ...] = ()  # the rest of a pin's pieces
    first_pin: tuple[int, str] | None = None
    ends_in_pin: bool = False
    is_done: bool = False

    @property
    def remaining(self) -> tuple[int, int]:
        """Less for a draft that is further on with its pins."""
        return len(self.pending) - self.is_done, len(self.queue)


class Openings(NamedTuple):
    may_begin: bool  # any permitted word
    may_extend: bool  # with any ending
    moves: list[Move]  # and these
    urgency: float = 0  # of the pins without a position: 1 when there is only just room for them


class Grammar:
    def __init__(
        self, constraints: Constraints, pieces: Pieces, vocabulary: Vocabulary, ends_in_marks: bool, is_english: bool
    ) -> None:
        self._pieces, self._tokeniser, self._is_english = pieces, constraints.scope.tokeniser, is_english
        self._count, self._ban, self._length = constraints.brief.unit, constraints[Ban], constraints[Length]
        self.permits = constraints.mask or (lambda token: True)
        self.pins = [*constraints[Words].pins, *_partners(constraints[Words])]
        self._spellings = [list(_spellings(pin, pieces, vocabulary)) for pin in self.pins]
        listed = constraints.brief.allowed
        self._trie = None if listed is None else _trie(frozenset(listed.words), pieces, vocabulary)
        firsts = pieces.beginnings if self._trie is None else sorted(self._trie[()].intersection(pieces.beginnings))
        is_masked = constraints.mask and self._trie is None
        self.beginnings = [i for i in firsts if self.permits(pieces.texts[i][1:].lower())] if is_masked else firsts
        usable = {mark: piece for mark, piece in pieces.marks.items() if self.permits(mark)}
        self._end_marks = [Move("mark", usable[mark]) for mark in marks.END_MARKS if mark in usable and ends_in_marks]
        self._inner_marks = [Move("mark", usable[mark]) for mark in marks.INNER_MARKS if mark in usable]
        self.end_size = int(bool(self._end_marks) and self._count.counts_marks)
        self.least_size = _room_for(self.pins)
        ends = (pin.position + pin.size - 1 for pin in self.pins if pin.position)
        # No place is kept for a closing mark if the pins need it, or bring one.
        self._is_full = max([self.least_size, *ends]) >= self._length.longest
        self._closing = next((at for at, pin in enumerate(self.pins) if _can_close(pin)), None)

    def tokens_of(self, draft: Partial) -> Phrase:
        if not draft.word:
            return draft.tokens
        return (*draft.tokens, *([draft.word] if draft.word.isalpha() else self._tokeniser.cased(draft.word)))

    def size(self, draft: Partial) -> int:
        return self._count.size(self.tokens_of(draft))

    def openings(self, draft: Partial) -> Openings:
        if draft.queue:
            return Openings(False, False, [Move("forced", draft.queue[0])])
        may_extend = 0 < len(draft.word) < LONGEST_WORD and self._trie is None
        endings = sorted(self._trie.get(draft.word_pieces, ())) if draft.word and self._trie else []
        moves, tokens = [Move("extend", piece) for piece in endings], self.tokens_of(draft)
        if draft.word and not self._is_whole(draft, tokens):
            return Openings(False, may_extend, moves)
        size, pending = self._count.size(tokens), [self.pins[index] for index in draft.pending]
        needed = _room_for(pending)
        limit = self._length.longest - self.end_size * (not self._is_full and self._closing is None)
        gap = min((pin.position - size - 1 for pin in pending if pin.position), default=limit)
        spare, last = limit - size - needed, tokens[-1] if tokens else "."
        moves += self._pin_moves(draft, tokens, size, gap)
        is_free = gap > 0 and spare > 0 and self._closing in (None, *draft.pending)
        if marks.is_word(last) and (is_free or (not self._count.counts_marks and size < limit)):
            moves += self._inner_marks
        if not pending and tokens and last not in marks.INNER_MARKS:
            has_end = last in marks.END_MARKS or not self._end_marks or (self._is_full and size + self.end_size > limit)
            if size + self.end_size * (not has_end) >= self._length.shortest:
                moves += [Move("stop", self._pieces.line_end)] if has_end else self._end_marks
        unplaced = sum(not pin.position for pin in pending)
        return Openings(is_free, may_extend, moves, unplaced / (unplaced + max(spare, 0)) if unplaced else 0)

    def after(self, draft: Partial, move: Move) -> Partial:
        text, tokens = self._pieces.texts[move.piece], self.tokens_of(draft)
        match move.kind:
            case "forced":
                return replace(draft, queue=draft.queue[1:])
            case "begin":
                return replace(draft, tokens=tokens, word=text[1:], word_pieces=(move.piece,), ends_in_pin=False)
            case "extend":
                longer = replace(draft, word=draft.word + text, word_pieces=(*draft.word_pieces, move.piece))
                return next(self._as_pin(longer), longer)
            case "pin":
                return self._with_pin(replace(draft, tokens=tokens, queue=move.rest), move.pin, move.tokens)
        is_done = move.kind == "stop" or text in marks.END_MARKS
        return replace(draft, tokens=(*tokens, text) if move.kind == "mark" else tokens, word="", is_done=is_done)

    def _with_pin(self, draft: Partial, index: int, tokens: Phrase) -> Partial:
        first = draft.first_pin or (len(draft.tokens), tokens[0].lower())
        whole = (*draft.tokens, *tokens)
        pending = tuple(other for other in draft.pending if other != index and not self._is_in_place(other, whole))
        return replace(draft, tokens=whole, word="", pending=pending, first_pin=first, ends_in_pin=True)

    def _is_in_place(self, index: int, tokens: Phrase) -> bool:
        """As "effects@3" is, once "special effects@2" is written."""
        pin, counted = self.pins[index], [token.lower() for token in self._count.counted(tokens)]
        return bool(pin.position) and any(tuple(counted[(pin.position or 0) - 1 :][: len(o)]) == o for o in pin.options)

    def _as_pin(self, draft: Partial) -> Iterator[Partial]:
        """A pinned word that the model has spelt out by itself."""
        place = self._count.size(draft.tokens) + 1
        if self._breaks([token.lower() for token in draft.tokens], (draft.word,)):
            return
        for index in draft.pending:
            if self.pins[index].position in (None, place):
                spellings = (move.tokens for move in self._spellings[index])
                yield from (self._with_pin(draft, index, tokens) for tokens in spellings if tokens == (draft.word,))

    def _is_whole(self, draft: Partial, tokens: Phrase) -> bool:
        """Whether the word that was begun may end here."""
        lower = [token.lower() for token in tokens]
        own, before = lower[len(draft.tokens) :], lower[: len(draft.tokens)]
        # A word that is pinned to a later place would come twice. Among several pins a short one, such as "the", may.
        is_reserved = any(tuple(own) in self.pins[index].options for index in draft.pending)
        is_reserved &= len(self.pins) == 1 or len(draft.word) > SHORT_WORD
        if draft.word.endswith("-") or is_reserved or not all(map(self.permits, own)):
            return False
        return not self._breaks(before, tokens[len(draft.tokens) :])

    def _breaks(self, before: list[str], added: Phrase, both_pinned: bool = False) -> bool:
        if self._is_english and not both_pinned and before and is_wrong_article(before[-1], added[0]):
            return True
        return bool(self._ban.phrases) and self._ban.is_broken_by([*before, *map(str.lower, added)])

    def _pin_moves(self, draft: Partial, tokens: Phrase, size: int, gap: int) -> Iterator[Move]:
        before = [token.lower() for token in tokens]
        for index in draft.pending:
            position = self.pins[index].position
            if index == self._closing and (
                len(draft.pending) > 1 or size + self.pins[index].size < self._length.shortest
            ):
                continue
            for move in self._spellings[index] if position in (None, size + 1) else ():
                fits = position or self._count.size(move.tokens) <= gap
                is_cased = not move.pin or not tokens  # a capital that only the first word may take
                if (
                    fits
                    and is_cased
                    and not marks.unpaired([*tokens, *move.tokens])[0]
                    and not self._breaks(before, move.tokens, bool(position) and draft.ends_in_pin)
                ):
                    yield move._replace(pin=index)


def _room_for(pins: list[Pin]) -> int:
    cells = {pin.position + offset for pin in pins if pin.position for offset in range(pin.size)}
    return len(cells) + sum(pin.size for pin in pins if not pin.position)


def _can_close(pin: Pin) -> bool:
    return not pin.position and all(option[-1] in marks.END_MARKS for option in pin.options)


def _spellings(pin: Pin, pieces: Pieces, vocabulary: Vocabulary) -> Iterator[Move]:
    """Each option as it stands inside a sentence, and as it starts one, which `pin` marks here."""
    for option in pin.options:
        inside = pin.capitals.get(option) or tuple(map(vocabulary.usual_case, option))
        first = (inside[0][0].title() + inside[0][1:], *inside[1:]) if inside[0].islower() else inside
        for at_start, tokens in enumerate(dict.fromkeys([inside, first])):
            head, *rest = pieces.of_phrase(tokens)
            yield Move("pin", head, at_start, tokens, tuple(rest))


def _partners(words: Words) -> Iterator[Pin]:
    """The quotes and brackets that pinned ones need."""
    tokens = [token for pin in words.pins for token in pin.options[0]]
    for opening, closing in marks.PAIRS.items():
        surplus = tokens.count(opening) % 2 if opening == closing else tokens.count(opening) - tokens.count(closing)
        mark = closing if surplus > 0 else opening
        yield from [Pin(mark, ((mark,),), None, 1)] * abs(surplus)


@lru_cache(4)
def _trie(words: frozenset[str], pieces: Pieces, vocabulary: Vocabulary) -> Trie:
    """For each beginning of a listed word, in pieces, the pieces that can follow."""
    trie: Trie = defaultdict(set, {(): set()})
    cases = {case for word in words for case in (vocabulary.usual_case(word), word.capitalize())}
    for spelling in pieces.encode([f" {word}" for word in cases]):
        for known, piece in enumerate(spelling):
            trie[spelling[:known]].add(piece)
    return dict(trie)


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
    rules: Any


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
        self.grammar = Grammar(constraints, pieces, parts.vocabulary, parts.ends_in_marks, parts.is_english)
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
        return self._parts.vocabulary.ids.get(token, len(token) * RANKS_A_LETTER)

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
            prompt = FORMAT.prompt(words, self._constraints[Labels].values.values(), self._constraints[Inflect].is_on)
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
        if self._parts.scorer.network.table is None:
            return (0, 0, 0)
        size, pending = self.grammar.size(particle.draft), [self.grammar.pins[at] for at in particle.draft.pending]
        to_pin = min((pin.position - size - 1 for pin in pending if pin.position), default=None)
        # Told its length, a model will stop in mid-phrase to meet it. So it is told only where it must be.
        length, to_end = self._constraints[Length], max(particle.aim - size, 1 + len(pending))
        is_free = (
            length.longest - length.shortest >= self._rules.free_range
            and length.shortest - size <= self._rules.usual_length
        )
        return FORMAT.signals(to_pin, None if is_free else to_end, len(pending))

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


@torch.inference_mode()
def parts_of(writer: PretrainedWriter, stored_rules: dict[str, Any]) -> PretrainedParts:
    """The same model, loaded again as it then was. Its files must still be on disk."""
    from transformers import DynamicCache

    scope, today = writer.scope, writer.parts
    prompt, settings = (today.format.opening, today.settings) if today.has_signals else (OPENING_V2, SETTINGS_V2)
    scorer = Scorer(Network(writer), Pieces(load_tokenizer(writer.base), writer.base.name), prompt)
    opened, last = scorer.new_tree()
    opened.cache = DynamicCache()
    scorer.network(opened, [last])
    classify = partial(_classify, scorer, Probes.load(writer.folder) if writer.folder else Probes({}), scope.attributes)
    rules = SimpleNamespace(**PRETRAINED_RULES_V2 | stored_rules)
    return PretrainedParts(
        scorer,
        opened,
        scope.vocabulary,
        classify,
        bool(scope.end_marks),
        scope.is_english,
        writer.max_kept_per_round,
        settings,
        rules,
    )


def _classify(
    scorer: Scorer, probes: Probes, attributes: dict[str, list[str]], sentences: list[list[str]], wanted: dict[str, str]
) -> list[dict[str, float]]:
    features = scorer.features(sentences)
    columns = {a: probes.probabilities(a, features)[:, attributes[a].index(value)] for a, value in wanted.items()}
    return [{name: float(column[row]) for name, column in columns.items()} for row in range(len(sentences))]


class _Traits(NamedTuple):
    pairs: set[Phrase]
    first_pin: tuple[int, str] | None


def search(
    round: Callable[[], list[Draft]],
    kept: int,
    fault_of: Callable[[Draft], str | None],
    rules: Any,
    reranker: Reranker | None,
) -> Iterator[Draft]:
    """Best first within each round. It ends when rounds stop finding any."""
    taken: list[_Traits] = []
    rounds = 0
    while rounds < rules.spare_rounds + len(taken):
        rounds += 1
        with torch.inference_mode():
            drafts = round()
        if reranker and drafts:
            drafts = sorted(drafts, key=lambda draft: -draft.score)[: rules.reranked * kept]
            scores = rules.reranker_weight * reranker([draft.text for draft in drafts])
            drafts = [draft._replace(score=draft.score + more) for draft, more in zip(drafts, scores, strict=True)]
        waiting = [(draft, _Traits(set(phrases(["", *draft.tokens], 2)), draft.first_pin)) for draft in drafts]
        enough = len(taken) + kept
        while waiting and len(taken) < enough:
            draft, traits = waiting.pop(_best(waiting, taken[-rules.memory :], kept, rules))
            if not fault_of(draft):
                taken.append(traits)
                yield draft


def _best(waiting: list[tuple[Draft, _Traits]], recent: list[_Traits], kept: int, rules: Any) -> int:
    """For variety, drafts that echo recent sentences are marked down."""
    pairs = {pair for traits in recent for pair in traits.pairs}
    pins = Counter(traits.first_pin for traits in recent[-kept:])
    scores = [
        draft.score - rules.shared_pair * len(pairs & traits.pairs) - rules.same_place * pins[traits.first_pin]
        for draft, traits in waiting
    ]
    return scores.index(max(scores))
