"""Batched decoding for Coupled-RNN as in the paper: nothing forces the word onto its position."""

import numpy as np
import torch
from torch import Tensor

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import EOS, SOS, UNK
from wordpin.models.packing import to_device
from wordpin.models.pruning import prunes
from wordpin.models.sampling.choice import choose
from wordpin.studies.coupled.network import CoupledRNN

BATCH = 256


@torch.no_grad()
def decode(
    model: CoupledRNN, words: Ints, positions: Ints, *, temperature: float, seed: int = 0, write_unknown: bool = False
) -> tuple[Sentences, Ints]:
    """A sentence for each word, and where the word landed. Temperature 0 is greedy."""
    # Drawn up front for each sentence, so that none depends on its batch.
    draws = np.random.default_rng(seed).random((len(words), 2, model.max_tokens), dtype=np.float32)
    sentences: list[list[int]] = []
    landed: list[int] = []
    for start in range(0, len(words), BATCH):
        batch = slice(start, start + BATCH)
        half = _HalfWriter(model, words[batch], positions[batch], temperature, draws[batch], write_unknown)
        room = np.full(len(words[batch]), model.max_tokens - 1)
        lefts = half.write(-1, None, room)
        prefixes = Sentences.of([[*left[::-1], word] for left, word in zip(lefts, words[batch], strict=True)])
        rights = half.write(+1, model.forward_start(prefixes), model.max_tokens - prefixes.lengths)
        sentences += [prefix + right for prefix, right in zip(prefixes, rights, strict=True)]
        landed += prefixes.lengths.tolist()
    return Sentences.of(sentences), np.array(landed)


class _HalfWriter:
    def __init__(
        self,
        model: CoupledRNN,
        words: Ints,
        positions: Ints,
        temperature: float,
        draws: np.ndarray,
        write_unknown: bool,
    ) -> None:
        self._model, self._temperature, self._write_unknown = model, temperature, write_unknown
        self._words, self._positions, self._draws = (to_device(a, model.device) for a in (words, positions, draws))

    def write(self, direction: int, state: Tensor | None, room: Ints) -> list[list[int]]:
        """The words in the order they were written, at most `room` for each row."""
        model, words = self._model, self._words
        gru, stop, other_end = (model.forward_gru, EOS, SOS) if direction > 0 else (model.backward_gru, SOS, EOS)
        if state is None:
            state = model.embedding.weight.new_zeros(len(words), gru.hidden_size)
        written = words.new_full((len(words), model.max_tokens), stop)
        rows = torch.arange(len(words), device=words.device)
        limits = to_device(room, words.device)
        for step in range(int(room.max())):
            if prunes(words):
                going = (words != stop) & (limits[rows] > step)
                rows, words, state = rows[going], words[going], state[going]
                if not len(rows):
                    break
            state = model.step(gru, words, self._positions[rows] + direction * step, state)
            log_probs = model.output.log_probs(state)
            log_probs[:, other_end] = -torch.inf
            if not self._write_unknown:  # it stands for every rare word at once, so a low temperature favours it
                log_probs[:, UNK] = -torch.inf
            if self._temperature:
                draws = self._draws[rows, int(direction > 0), step, None]
                words = choose(log_probs.div_(self._temperature), draws)[:, 0]
            else:
                words = log_probs.argmax(1)
            written[rows, step] = words
        return [row[: min(row.index(stop), limit)] for row, limit in zip(written.tolist(), room, strict=True)]
