"""Runs whole examples through the network, for training, for scores in bits and for the discriminators."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.errors import UserError
from wordpin.hub.loading import memory_errors
from wordpin.writers.pretrained.examples import Example
from wordpin.writers.pretrained.network import AdapterNetwork
from wordpin.writers.pretrained.pieces import Pieces
from wordpin.writers.pretrained.tree import ROOT, Tree

BATCH = 12  # attention grows with the square of a tree's size


@dataclass(frozen=True)
class Scorer:
    network: AdapterNetwork
    pieces: Pieces

    def new_tree(self) -> tuple[Tree, int]:
        """A tree that holds the opening, and its last node."""
        tree = Tree()
        return tree, tree.add(ROOT, [self.pieces.start, *self.pieces.encode([self.network.format.opening])[0]])

    @torch.no_grad()
    def require_trees(self) -> None:
        """A model that ignores the given mask or positions would let drafts read each other."""
        tree, (first, second) = Tree(), self.pieces.encode([" We saw a", " It is"])
        tree.add(ROOT, first)
        try:
            with memory_errors(self.network.base.name):
                beside = self.network(tree, [tree.add(ROOT, second)])
                alone = self.network(tree := Tree(), [tree.add(ROOT, second)])
            is_sound = (beside.exp() - alone.exp()).abs().sum() < 0.1
        except UserError:
            raise
        except (TypeError, ValueError, RuntimeError):
            is_sound = False
        if not is_sound:
            raise UserError(f"{self.network.base.name} cannot take a custom attention mask. Try Llama, Qwen or GPT-2.")

    def nll(self, examples: Sequence[Example]) -> Tensor:
        """Of each sentence, its line's end included."""
        return torch.cat([self._nll(batch) for batch in _batches(examples)])

    @torch.no_grad()
    def features(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        """Each sentence's mean state, plus its last, which has seen all of it."""
        rows = []
        for batch in _batches(examples):
            tree, spans = self._grown(batch)
            states = self.network.states(tree)
            rows += [states[span[1:]].mean(0) + states[span[-1]] for span in spans]
        return torch.stack(rows).cpu().numpy()

    def _nll(self, examples: Sequence[Example]) -> Tensor:
        tree, spans = self._grown(examples)
        log_probs = self.network(tree, [node for span in spans for node in span])
        targets = [piece for example in examples for piece in (*example.pieces, self.pieces.line_end)]
        picked = log_probs.gather(1, torch.tensor(targets, device=log_probs.device)[:, None])
        return -torch.stack([part.sum() for part in picked.split(list(map(len, spans)))])

    def _grown(self, examples: Sequence[Example]) -> tuple[Tree, list[list[int]]]:
        """For each example, the nodes that predict its sentence."""
        (tree, opening), spans = self.new_tree(), []
        for prompt, pieces, signals in examples:
            last = tree.add(tree.add(opening, prompt[:-1]), [prompt[-1], *pieces], signals)
            spans.append(tree.lines[last][-len(signals) :])
        return tree, spans


def _batches(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    return (examples[first : first + BATCH] for first in range(0, len(examples), BATCH))
