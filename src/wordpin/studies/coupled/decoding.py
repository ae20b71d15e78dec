"""Decodes sentences from Coupled-RNN in batches. As in the paper, nothing forces the word onto its position."""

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
    """Returns a sentence for each word, and the position at which the word landed. Temperature 0 is greedy."""
    # The random numbers are drawn first, so that no sentence depends on its batch.
    draws = np.random.default_rng(seed).random((len(words), 2, model.max_tokens), dtype=np.float32)
    sentences: list[list[int]] = []
    landed: list[int] = []
    for start in range(0, len(words), BATCH):
        batch = slice(start, start + BATCH)
        half = _HalfWriter(model, words[batch], positions[batch], temperature, draws[batch], write_unknown)
        max_words = np.full(len(words[batch]), model.max_tokens - 1)
        lefts = half.write(-1, None, max_words)
        prefixes = Sentences.of([[*left[::-1], word] for left, word in zip(lefts, words[batch], strict=True)])
        rights = half.write(+1, model.forward_start(prefixes), model.max_tokens - prefixes.lengths)
        sentences += [prefix + right for prefix, right in zip(prefixes, rights, strict=True)]
        landed += prefixes.lengths.tolist()
    return Sentences.of(sentences), np.array(landed)


class _HalfWriter:
    """Decodes the left or the right halves of a batch of sentences, outwards from their desired words."""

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

    def write(self, direction: int, state: Tensor | None, max_words: Ints) -> list[list[int]]:
        """Returns each row's words in the order of writing, at most `max_words` of them. Direction -1 is leftwards."""
        model, words = self._model, self._words
        gru, stop, other_end = (model.forward_gru, EOS, SOS) if direction > 0 else (model.backward_gru, SOS, EOS)
        if state is None:
            state = model.embedding.weight.new_zeros(len(words), gru.hidden_size)
        written = words.new_full((len(words), model.max_tokens), stop)
        rows = torch.arange(len(words), device=words.device)
        limits = to_device(max_words, words.device)
        for step in range(int(max_words.max())):
            if prunes(words):
                unfinished = (words != stop) & (limits[rows] > step)
                rows, words, state = rows[unfinished], words[unfinished], state[unfinished]
                if not len(rows):
                    break
            state = model.step(gru, words, self._positions[rows] + direction * step, state)
            log_probs = model.output.log_probs(state)
            log_probs[:, other_end] = -torch.inf
            if not self._write_unknown:  # <unk> stands for all rare words, so a low temperature favours it
                log_probs[:, UNK] = -torch.inf
            if self._temperature:
                draws = self._draws[rows, int(direction > 0), step, None]
                words = choose(log_probs.div_(self._temperature), draws)[:, 0]
            else:
                words = log_probs.argmax(1)
            written[rows, step] = words
        return [row[: min(row.index(stop), limit)] for row, limit in zip(written.tolist(), max_words, strict=True)]
