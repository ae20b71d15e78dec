"""The Gibbs paper's second baseline: sample from the pure LM, and keep the likeliest sentence that is valid."""

import numpy as np
import torch
from torch import Tensor

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import EOS, RESERVED, SOS
from wordpin.models.language import LanguageModel
from wordpin.models.packing import to_device
from wordpin.models.pruning import prunes
from wordpin.models.sampling.choice import choose
from wordpin.models.sampling.components import Floats, Labels
from wordpin.models.sampling.settings import SamplingSettings
from wordpin.models.sampling.sweep import WordGRU
from wordpin.studies.gibbs.components import Components, SamplerResult, labels_at


@torch.inference_mode()
def rejection(
    components: Components, labels: Labels, count: int, settings: SamplingSettings, max_tokens: int
) -> SamplerResult:
    lm, samples = components.lm, settings.rejection_samples
    gru, generator = WordGRU(lm, lm.gru), np.random.default_rng(settings.seed)
    outcome = SamplerResult([None] * count, 0, np.zeros((count, samples), dtype=bool), np.zeros((count, samples)))
    for request in range(count):
        for attempt in range(1 + settings.restarts):
            draws = to_device(generator.random((samples, max_tokens + 1), dtype=np.float32), lm.device)
            sentences, log_probs = sample_top_words(lm, gru, draws, settings.rejection_top_words)
            confidence = components.confidence(sentences, labels_at(labels, np.full(samples, request)))
            valid = confidence > components.threshold(settings)
            outcome.model_calls += 2 * len(labels) * len(sentences.tokens)
            if attempt == 0:
                outcome.valid[request] = valid
                outcome.log_likelihood_per_word[request] = log_probs / (sentences.lengths + 1)
            if valid.any():
                [outcome.sentences[request]] = sentences.take(np.array([np.where(valid, log_probs, -np.inf).argmax()]))
                break
    outcome.model_calls += gru.calls
    return outcome


def sample_top_words(model: LanguageModel, gru: WordGRU, draws: Tensor, top_words: int) -> tuple[Sentences, Floats]:
    """Samples sentences by top-k sampling. Returns them with their log-probabilities under the full softmax.

    `draws` is uniform, [sentences, steps], and a sentence has fewer than `steps` tokens.
    """
    count, steps = draws.shape
    written = torch.full((count, steps), EOS, device=draws.device)
    rows, state = torch.arange(count, device=draws.device), gru.start(count, SOS)
    scores = state.new_zeros(count, steps)
    for step in range(steps):
        log_probs = model.output.log_probs(state)
        if step == steps - 1:
            scores[rows, step] = log_probs[:, EOS]
            break
        log_probs[:, : EOS if step else len(RESERVED)] = -torch.inf  # <eos> is the last of the reserved
        top = log_probs.topk(min(top_words, log_probs.shape[1]))
        chosen = choose(top.values, draws[rows, step, None])
        words = top.indices.gather(1, chosen)[:, 0]
        written[rows, step] = words
        scores[rows, step] = top.values.gather(1, chosen)[:, 0]
        if prunes(words):
            unfinished = words != EOS
            rows, words, state = rows[unfinished], words[unfinished], state[unfinished]
            if not len(rows):
                break
        state = gru.step(words, state)
    sentences = Sentences.of([row[: row.index(EOS)] for row in written.tolist()])
    return sentences, scores.cpu().numpy().sum(1, np.float64, where=np.arange(steps) <= sentences.lengths[:, None])
