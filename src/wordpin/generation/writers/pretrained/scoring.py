"""Runs whole examples through the network, to get the training loss, scores in bits, and the probes' features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordpin.generation.writers.pretrained.examples import Example
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.inference.runtime.base import Runtime
from wordpin.inference.runtime.int8 import SAMPLES
from wordpin.inference.runtime.tree import ROOT, Tree

BATCH = 24  # attention grows with the square of a tree's size


class Backbone(Protocol):
    """A runtime, or the network that is being trained."""

    def log_probs(self, tree: Tree, nodes: Sequence[int]) -> Tensor: ...

    def states(self, tree: Tree, depth: float) -> Tensor: ...


def opening_tree(subwords: Subwords, format: InputFormat) -> Tree:
    tree = Tree()
    tree.add(ROOT, [subwords.start, *subwords.encode([format.opening])[0]])
    return tree


@torch.inference_mode()
def cached_opening(runtime: Runtime, subwords: Subwords, format: InputFormat) -> Tree:
    """Returns the tree of the prompt's opening, already computed, so that every request can branch from it."""
    tree = opening_tree(subwords, format)
    lines = (f"{format.prompt(text.split()[2:3], [], False)} {text}\n" for text in SAMPLES)
    runtime.open(tree, subwords.encode(list(lines)))
    return tree


@dataclass(frozen=True)
class Scorer:
    network: Backbone
    opened: Tree  # the prompt's opening, which every example branches from
    read_at: float

    def nll(self, examples: Sequence[Example]) -> Tensor:
        """Returns each sentence's negative log-likelihood, including the newline that ends it."""
        return torch.cat([self._nll(batch) for batch in _batches(examples)])

    @torch.inference_mode()
    def features(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        """Returns each sentence's mean hidden state plus its last one, which has seen the whole sentence."""
        rows = []
        for batch in _batches(examples):
            tree, spans = self._grown(batch)
            first = tree.computed
            states = self.network.states(tree, self.read_at)
            for span in spans:
                own = states[span[1] - first : span[-1] + 1 - first]
                rows.append(own.mean(0) + own[-1])
        return torch.stack(rows).cpu().numpy()

    def _nll(self, examples: Sequence[Example]) -> Tensor:
        tree, spans = self._grown(examples)
        spans = [span[: len(example.targets)] for span, example in zip(spans, examples, strict=True)]
        log_probs = self.network.log_probs(tree, [node for span in spans for node in span])
        targets = torch.tensor([token for example in examples for token in example.targets], device=log_probs.device)
        picked = log_probs.gather(1, targets[:, None])
        return -torch.stack([part.sum() for part in picked.split(list(map(len, spans)))])

    def _grown(self, examples: Sequence[Example]) -> tuple[Tree, list[list[int]]]:
        """Returns a tree of the examples, and for each the nodes of its prompt's last token and of its sentence."""
        tree, spans = self.opened.branch(), []
        for prompt, tokens, signals, _ in examples:
            last = tree.add(tree.add(len(self.opened) - 1, prompt[:-1]), [prompt[-1], *tokens], signals)
            spans.append(tree.ancestor_paths[last][-len(signals) :])
        return tree, spans


def _batches(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    return (examples[first : first + BATCH] for first in range(0, len(examples), BATCH))
