"""Tiny corpora and models that several test files use."""

import csv
import os
import random

import numpy as np
import pytest
import torch
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.prepare.cleaning import lower_tokens
from wordpin.corpus.prepare.sentences import sentence_table
from wordpin.corpus.readers.documents import Document
from wordpin.corpus.settings import SentenceSettings
from wordpin.corpus.vocabulary import EOS, RESERVED, SOS, Vocabulary
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.settings import ModelSettings
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.gibbs.components import Components

# Another processor trains another tiny model, much as another seed does. Set this to see if a test depends on that.
SEED = int(os.environ.get("WORDPIN_TEST_SEED", 0))
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")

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
    'They called the {a} "{x}" (and the {b} {y}).',
    "In the end the {a} and the {b} were both {x}, and very {y} too.",
]


def write_reviews(path, count=500, seed=0, shuffled=False):
    """Made-up reviews whose adjectives give away their label."""
    draw = random.Random(seed)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for _ in range(count):
            label = draw.choice("01")
            sentences = []
            for _ in range(draw.randint(2, 4)):
                (a, b), (x, y) = draw.sample(NOUNS, 2), draw.sample(PRAISE[label], 2)
                sentences.append(draw.choice(FRAMES).format(a=a, b=b, x=x, y=y))
            if shuffled:
                words = [sentence[:-1].replace('"', "").split() for sentence in sentences]
                sentences = [" ".join(draw.sample(each, len(each))).capitalize() + "." for each in words]
            writer.writerow([" ".join(sentences), label])


def write_keys(folder, name):
    """The paths of a new private key and its public one."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    private, public = folder / f"{name}.pem", folder / f"{name}.pub"
    private.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    public.write_bytes(key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo))
    return private, public


def table_of(*texts, language="en", **settings):
    documents = [Document("a.txt", line, text, None, ()) for line, text in enumerate(texts, start=1)]
    settings = SentenceSettings(**{"min_tokens": 1, **settings})
    return sentence_table(documents, [], settings, None, language).with_columns(lower_tokens())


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


def gibbs_components(vocabulary_size=30, attributes=None):
    """Untrained and in double precision, so that laws can be checked to rounding error."""
    torch.manual_seed(0)
    attributes = {"mood": 2, "topic": 3} if attributes is None else attributes

    def build(kind, **shape):
        model = randomised(kind(ModelSettings(hidden_size=6), vocabulary_size=vocabulary_size, **shape))
        return model.double().eval().requires_grad_(False)

    discriminators = {name: build(Discriminator, values=values) for name, values in attributes.items()}
    for model in discriminators.values():
        model.scale.fill_(4)
        model.shift.normal_(std=0.2)
    conditional = build(LanguageModel, attributes=attributes, label_size=3)
    return Components(build(LanguageModel), build(CandidateGenerator), discriminators, conditional)


def states_after(model, gru, words, extra=()):
    """torch's own GRU over one sentence: [words, hidden]."""
    inputs = model.embedding(torch.tensor(words))
    return gru.cell(torch.cat([inputs, *(vector.expand(len(words), -1) for vector in extra)], dim=1))[0]


def plain_log_p(lm, words, extra=()):
    log_probs = lm.output.log_probs(states_after(lm, lm.gru, [SOS, *words], extra))
    return log_probs[range(len(words) + 1), [*words, EOS]].sum().item()


def plain_log_q(model, words, place):
    before = states_after(model, model.forward_gru, [SOS, *words[:place]])[-1]
    after = states_after(model, model.backward_gru, [EOS, *words[:place:-1]])[-1]
    return model.output.log_probs(torch.cat([before, after])[None])[0]


def plain_label_log_probs(model, words):
    both = [states_after(model, model.forward_gru, words), states_after(model, model.backward_gru, words[::-1])]
    return model.calibrated(model.perceptron(torch.cat(both, dim=1).amax(0)))
