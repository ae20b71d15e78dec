"""Runs a trained Coupled-RNN as the paper's evaluation does: it scores the splits, and generates sentences."""

import numpy as np
import pyarrow as pa

from wordpin.console import say
from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.models.training.pivots import fixed_pivots, pivot_words
from wordpin.studies.coupled.decoding import decode
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import predicted_tokens, sentence_nll
from wordpin.studies.settings import CoupledEvaluation

RANDOM_POSITIONS = 20
EXAMPLES_FOR_A_PAIR = 4
COMMON_WORDS = 100  # this many of the commonest words are skipped, since they make dull examples

Pairs = tuple[Ints, Ints]


def score_splits(model: CoupledRNN, splits: dict[str, Sentences]) -> pa.Table:
    """Returns a table with each sentence's desired word, its position and the sentence's NLL."""
    tables = []
    for name, sentences in splits.items():
        pivots = fixed_pivots(sentences)
        columns = {
            "split": [name] * len(sentences),
            "document": sentences.documents,
            "word": pivot_words(sentences, pivots),
            "position": pivots,
            "predicted": predicted_tokens(sentences),
            "nll": sentence_nll(model, sentences, pivots),
        }
        tables.append(pa.table(columns))
    return pa.concat_tables(tables)


def generate_samples(
    model: CoupledRNN, record: pa.Table, vocabulary: Vocabulary, settings: CoupledEvaluation
) -> pa.Table:
    """Decodes sentences for each kind of (word, position) pair, both greedily and by sampling."""
    generator = np.random.default_rng(settings.seed)
    pairs = {"record": recorded_pairs(record, settings.generated_sentences, generator)}
    if model.uses_positions:
        pairs["random"] = random_pairs(record, settings.generated_sentences, model.max_tokens, generator)
    pairs["example"] = example_pairs(vocabulary, settings, model.max_tokens)

    tables = []
    for kind, (words, positions) in pairs.items():
        for decoding, temperature in (("greedy", 0.0), ("sampled", settings.temperature)):
            if len(words) and (kind, decoding) != ("example", "greedy"):
                sentences, landed = decode(
                    model,
                    words,
                    positions,
                    temperature=temperature,
                    seed=settings.seed,
                    write_unknown=settings.write_unknown,
                )
                names = {"pairs": [kind] * len(words), "decoding": [decoding] * len(words)}
                found = {"word": words, "position": positions, "landed": landed, "tokens": list(sentences)}
                tables.append(pa.table(names | found))
    return pa.concat_tables(tables)


def recorded_pairs(record: pa.Table, count: int, generator: np.random.Generator) -> Pairs:
    """Samples (word, position) pairs in proportion to how often training drew them."""
    counts = record["count"].to_numpy()
    rows = generator.choice(len(counts), count, p=counts / counts.sum())
    return record["word"].to_numpy()[rows], record["position"].to_numpy()[rows]


def random_pairs(record: pa.Table, count: int, max_tokens: int, generator: np.random.Generator) -> Pairs:
    """Samples a recorded word and an early position, each uniformly, so most pairs are new to the model."""
    words = generator.choice(np.unique(record["word"].to_numpy()), count)
    return words, generator.integers(1, min(RANDOM_POSITIONS, max_tokens), count, endpoint=True)


def example_pairs(vocabulary: Vocabulary, settings: CoupledEvaluation, max_tokens: int) -> Pairs:
    """Returns the pairs for the example tables. If the settings name no words, it picks two common ones."""
    wanted = [word.strip().lower().replace("’", "'") for word in settings.example_words]
    for word in wanted:
        if vocabulary.ids.get(word, 0) < len(RESERVED):
            say(f"No examples for {word!r}: it is not in the vocabulary.")
    if not wanted:
        long_words = [word for word in vocabulary.words if word.isalpha() and len(word) > 3]
        wanted = long_words[min(COMMON_WORDS, len(long_words) // 2) :][:2]
    words = [vocabulary.ids[word] for word in wanted if vocabulary.ids.get(word, 0) >= len(RESERVED)]
    positions = [position for position in settings.example_positions if position <= max_tokens]
    pairs = np.array([(word, position) for word in words for position in positions], dtype=np.int64).reshape(-1, 2)
    return pairs[:, 0].repeat(EXAMPLES_FOR_A_PAIR), pairs[:, 1].repeat(EXAMPLES_FOR_A_PAIR)
