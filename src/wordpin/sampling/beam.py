"""The Gibbs paper's first baseline: beam search over the conditional LM, which favours short sentences."""

import numpy as np
import torch

from wordpin.corpus.vocabulary import EOS, RESERVED, SOS
from wordpin.models.language import LanguageModel
from wordpin.sampling.components import Labels, Outcome


def beam_search(model: LanguageModel, labels: Labels, count: int, beam_size: int, max_tokens: int) -> Outcome:
    """The search has no randomness, so requests with the same labels get its best, second best and so on."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for request in range(count):
        groups.setdefault(tuple(int(values[request]) for values in labels.values()), []).append(request)
    outcome = Outcome([None] * count)
    for values, requests in groups.items():
        found, calls = _search(model, dict(zip(labels, values, strict=True)), len(requests), beam_size, max_tokens)
        outcome.model_calls += calls
        for request, sentence in zip(requests, found, strict=False):
            outcome.sentences[request] = sentence
    return outcome


@torch.inference_mode()
def _search(
    model: LanguageModel, label: dict[str, int], count: int, beam_size: int, max_tokens: int
) -> tuple[list[list[int]], int]:
    prefixes = torch.tensor([[SOS]], device=model.device)
    state, scores = model.embedding.weight.new_zeros(1, model.gru.hidden_size), model.embedding.weight.new_zeros(1)
    condition = model.label_vectors({a: np.array([value]) for a, value in label.items()}) if label else state[:, :0]
    finished: list[tuple[float, list[int]]] = []
    calls = 0
    for length in range(max_tokens + 1):
        inputs = torch.cat([model.embedding(prefixes[:, -1]), condition.expand(len(prefixes), -1)], dim=1)
        state = model.gru.step(model.gru.input_gates(inputs), state)
        calls += len(prefixes)
        extended = scores[:, None] + model.output.log_probs(state)
        if length:
            finished += zip(extended[:, EOS].tolist(), prefixes[:, 1:].tolist(), strict=True)
            finished = sorted(finished, reverse=True)[:count]

        words = extended[:, len(RESERVED) :]
        scores, best = words.flatten().topk(min(beam_size, words.numel()))
        parents = best // words.shape[1]
        prefixes = torch.cat([prefixes[parents], best[:, None] % words.shape[1] + len(RESERVED)], dim=1)
        state = state[parents]
        # A longer sentence can only be less probable than its prefix.
        if len(finished) == count and scores[0] <= finished[-1][0]:
            break
    return [sentence for _, sentence in finished], calls
