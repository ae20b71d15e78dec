"""Tiny corpora and models that several test files use."""

import csv
import random

import numpy as np
import torch

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.readers import Document
from wordpin.corpus.sentences import sentence_table
from wordpin.corpus.settings import SentenceSettings
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.models.coupled import CoupledRNN
from wordpin.models.settings import ModelSettings

NOUNS = ["music", "ending", "plot", "cast", "script", "camera", "dialogue", "hero", "villain", "scenery"]
PRAISE = {
    "1": ["lovely", "superb", "moving", "clever", "warm"],
    "0": ["dull", "awful", "clumsy", "cheap", "tired"],
}
FRAMES = [
    "The {a} was {x}.",
    "I thought the {a} was {x} and {y}.",
    "The {a} is {x}, and the {b} is {y}!",
    "Anna didn't expect such {x} {a} from the {b}.",
    "We found the {a} {x} but the {b} even more {y}.",
    "In the end the {a} and the {b} were both {x}, and very {y} too.",
]


def write_reviews(path, count=500):
    """Made-up reviews whose adjectives give away their label."""
    draw = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for _ in range(count):
            label = draw.choice("01")
            sentences = []
            for _ in range(draw.randint(2, 4)):
                (a, b), (x, y) = draw.sample(NOUNS, 2), draw.sample(PRAISE[label], 2)
                sentences.append(draw.choice(FRAMES).format(a=a, b=b, x=x, y=y))
            writer.writerow([" ".join(sentences), label])


def table_of(*texts, **settings):
    documents = [Document("a.txt", line, text, None, ()) for line, text in enumerate(texts, start=1)]
    return sentence_table(documents, [], SentenceSettings(**{"min_tokens": 1, **settings}))


def vocabulary_of(*words):
    return Vocabulary([*RESERVED, *words], [1] * (len(RESERVED) + len(words)), [*RESERVED, *words])


def random_sentences(count, vocabulary_size, longest=9, seed=0):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(1, longest + 1, count)
    return Sentences.of([generator.integers(len(RESERVED), vocabulary_size, n).tolist() for n in lengths])


def randomised(model):
    """With no parameter left at zero, so that every path through the model counts."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) * 0.2)
    return model


def coupled_model(variant, vocabulary_size=30, max_tokens=12, **settings):
    torch.manual_seed(0)
    settings = ModelSettings(**{"hidden_size": 8, **settings})
    return randomised(CoupledRNN(settings, variant=variant, vocabulary_size=vocabulary_size, max_tokens=max_tokens))
