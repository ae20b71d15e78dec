"""The fallback runtime: it runs any causal model through transformers, with each draft as an ordinary batch row.

The rows of a batch have one length, so no padding or custom mask is needed. That suits sliding windows, recurrent
layers and mixtures of experts. Each tree gets its own batches, so that other requests cannot change its rounding. This
runtime therefore gains nothing from having many requests at once.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from wordpin.errors import UserError
from wordpin.inference.hub.loading import memory_errors
from wordpin.inference.runtime.adapters import Adapters, signal_vectors
from wordpin.inference.runtime.base import Pass, Runtime
from wordpin.inference.runtime.tree import ROOT, Tree

TOLERANCE = 0.01  # the largest L1 distance between the probabilities with and without the cache

_hooked = threading.Lock()  # a hook belongs to the model, and so to all threads


def run_rows(lm: Any, table: Tensor | None, tree: Tree, rows: list[list[int]], **options: Any) -> Any:
    """Returns the model's output for rows of nodes. It passes token ids, since some models read them in every layer."""
    longest = max(map(len, rows))
    padded = [row + row[-1:] * (longest - len(row)) for row in rows]  # last, where no real token can see it
    tokens = torch.tensor([[tree.tokens[node] for node in row] for row in padded], device=lm.device)
    if table is None:
        return lm(input_ids=tokens, **options)
    signals = torch.tensor([[tree.signals[node] for node in row] for row in padded], device=lm.device)

    def with_signals(_: Any, __: Any, embedded: Tensor) -> Tensor:
        if embedded.shape[:2] != tokens.shape:  # the model has looked up a token of its own
            return embedded
        return embedded + signal_vectors(table, signals).to(embedded.dtype)

    with _hooked, lm.get_input_embeddings().register_forward_hook(with_signals):
        return lm(input_ids=tokens, **options)


def whole_rows(tree: Tree, nodes: Sequence[int]) -> tuple[list[list[int]], tuple[list[int], list[int]]]:
    """Returns paths from the root that cover the nodes, and the row and column at which each node stands."""
    rows, row_of = list[list[int]](), dict[int, int]()
    for node in sorted(nodes, reverse=True):
        if node not in row_of:
            row_of |= dict.fromkeys(tree.ancestor_paths[node], len(rows))
            rows.append(tree.ancestor_paths[node])
    return rows, ([row_of[node] for node in nodes], [len(tree.ancestor_paths[node]) - 1 for node in nodes])


def layer_states(output: Any, depth: float) -> Tensor:
    return output.hidden_states[round(depth * (len(output.hidden_states) - 1))].float()


class RowRuntime(Runtime):
    batch_size = 1

    def __init__(self, lm: Any, adapters: Adapters, device: torch.device) -> None:
        for name in adapters.layers:
            layer, change = lm.get_submodule(name), adapters.change(name)
            layer.weight += change if isinstance(layer, torch.nn.Linear) else change.T  # GPT-2's are transposed
        self._lm, self._table, self.device = lm.to(device), adapters.signal_table(device), device
        self.vocabulary_size = lm.config.get_text_config().vocab_size

    def logits(self, passes: Sequence[Pass]) -> Iterator[Tensor]:
        return (self._logits(tree, nodes) for tree, nodes in passes)

    def states(self, tree: Tree, depth: float) -> Tensor:
        rows, places = whole_rows(tree, range(tree.computed, len(tree)))
        output = run_rows(self._lm, self._table, tree, rows, use_cache=False, output_hidden_states=True)
        return layer_states(output, depth)[places]

    def log_probs(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        rows, places = whole_rows(tree, nodes)
        tree.computed = len(tree)
        return run_rows(self._lm, self._table, tree, rows, use_cache=False).logits[places].float().log_softmax(1)

    def _logits(self, tree: Tree, nodes: Sequence[int]) -> Tensor:
        """Runs one step. `tree.cache` maps each node of the previous step to its batch's cache and its row there."""
        last_step, tree.cache, tree.computed = tree.cache or {}, {}, len(tree)
        batches: dict[tuple[str, int], list[int]] = defaultdict(list)
        for node in nodes:
            path = tree.ancestor_paths[node]
            parent = last_step.get(path[-2] if len(path) > 1 else ROOT)
            batches[("cache", id(parent[0])) if parent else ("length", len(path))].append(node)
        found: dict[int, Tensor] = {}
        for (kind, _), own in batches.items():
            rows, cache = [tree.ancestor_paths[node] for node in own], None
            if kind == "cache":
                cache = last_step[rows[0][-2]][0]
                cache.reorder_cache(self.tensor([last_step[row[-2]][1] for row in rows]))
                rows = [row[-1:] for row in rows]
            output = run_rows(self._lm, self._table, tree, rows, cache=cache, use_cache=True, logits_to_keep=1)
            tree.cache |= {node: (output.cache, row) for row, node in enumerate(own)}
            found |= dict(zip(own, output.logits[:, -1], strict=True))
        return torch.stack([found[node] for node in nodes]).float()

    @torch.no_grad()
    def require_sound(self, name: str) -> None:
        """Raises UserError unless the model gives the same probabilities with a reordered cache as without one."""
        tree = Tree()
        nodes = [tree.add(ROOT, [1, 2, 3]), tree.add(ROOT, [4, 5, 6])]
        try:
            with memory_errors(name):
                self._logits(tree, nodes)
                nodes = [tree.add(nodes[parent], [token]) for parent, token in ((1, 7), (0, 8), (1, 9))]
                difference = self._logits(tree, nodes).softmax(1) - self.log_probs(tree, nodes).exp()
                self.states(Tree([1], [(0, 0, 0)], [[0]]), 1)
        except UserError:
            raise
        except Exception as error:  # whatever an architecture that is unknown here may raise
            raise UserError(f"{name} cannot be a writer: it fails on a batch of drafts ({error!s:.200}).") from error
        if not difference.abs().sum(1).max() < TOLERANCE:
            raise UserError(f"{name} cannot be a writer: its cache gives other probabilities than the model itself.")
