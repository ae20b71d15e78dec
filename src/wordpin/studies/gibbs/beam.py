"""The Gibbs paper's first baseline: beam search over the conditional LM, which favours short sentences.

With `min_tokens` equal to `max_tokens` it is held to a length, as Gibbs sampling is.
"""

import numpy as np
import torch

from wordpin.corpus.vocabulary import EOS, RESERVED, SOS
from wordpin.models.language import LanguageModel
from wordpin.models.pruning import prunes
from wordpin.models.sampling.components import Labels
from wordpin.studies.gibbs.components import SamplerResult


def beam_search(
    model: LanguageModel, labels: Labels, count: int, beam_size: int, max_tokens: int, min_tokens: int = 1
) -> SamplerResult:
    """Returns a sentence for each request. Requests with the same labels get the best, the second best and so on."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for request in range(count):
        groups.setdefault(tuple(int(values[request]) for values in labels.values()), []).append(request)
    outcome = SamplerResult([None] * count)
    for values, requests in groups.items():
        label = dict(zip(labels, values, strict=True))
        found, calls = _search(model, label, len(requests), beam_size, min_tokens, max_tokens)
        outcome.model_calls += calls
        for request, sentence in zip(requests, found, strict=False):
            outcome.sentences[request] = sentence
    return outcome


@torch.inference_mode()
def _search(
    model: LanguageModel, label: dict[str, int], count: int, beam_size: int, min_tokens: int, max_tokens: int
) -> tuple[list[list[int]], int]:
    """Returns the `count` most probable sentences that it finds for one set of labels, and the GRU steps taken."""
    # Each row is <sos>, the words so far, and <eos> to its end.
    prefixes = torch.full((1, max_tokens + 2), EOS, device=model.device)
    prefixes[:, 0] = SOS
    state, scores = model.embedding.weight.new_zeros(1, model.gru.hidden_size), model.embedding.weight.new_zeros(1)
    condition = model.label_vectors({a: np.array([value]) for a, value in label.items()}) if label else state[:, :0]
    finished, finished_scores, calls = prefixes[:0], scores[:0], 0
    for length in range(max_tokens + 1):
        inputs = torch.cat([model.embedding(prefixes[:, length]), condition.expand(len(prefixes), -1)], dim=1)
        state = model.gru.step(model.gru.input_gates(inputs), state)
        calls += len(prefixes)
        extended = scores[:, None] + model.output.log_probs(state)
        if length >= min_tokens:
            ended = torch.cat([finished_scores, extended[:, EOS]])
            finished_scores, kept = ended.topk(min(count, len(ended)))
            finished = torch.cat([finished, prefixes])[kept]

        words = extended[:, len(RESERVED) :]
        scores, best = words.flatten().topk(min(beam_size, words.numel()))
        parents = best // words.shape[1]
        prefixes, state = prefixes[parents], state[parents]
        prefixes[:, length + 1] = best % words.shape[1] + len(RESERVED)
        # A longer sentence can only be less probable than its prefix.
        if prunes(scores) and len(finished) == count and scores[0] <= finished_scores[-1]:
            break
    return [row[1 : row.index(EOS)] for row in finished.tolist()], calls
