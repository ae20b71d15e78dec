"""Builds a model that is ready to train on a corpus's vocabulary."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import UserError
from wordpin.models.embedding import Embedding
from wordpin.models.network import Network
from wordpin.models.output import Output
from wordpin.models.settings import ModelSettings

Model = TypeVar("Model", bound=Network)


def load_vectors(path: Path) -> Tensor | None:
    """Returns the pretrained word vectors, [vocabulary, size], or None if the file does not exist."""
    return load_file(path)["vectors"] if path.exists() else None


def new_model(
    kind: type[Model],
    settings: ModelSettings,
    vocabulary: Vocabulary,
    *,
    seed: int,
    vectors: Tensor | None = None,
    **shape: Any,
) -> Model:
    """Builds a seeded model. Its output layer starts as the unigram model, and its embeddings as any `vectors`."""
    if vectors is not None:
        size = vectors.shape[1]
        if settings.embedding_size not in (None, size):
            raise UserError(f"embedding_size is {settings.embedding_size}, but GloVe's is {size}. Leave it out.")
        # An output layer tied to frozen vectors could not learn.
        tied = settings.tie_embeddings and not settings.freeze_glove
        settings = replace(settings, embedding_size=size, tie_embeddings=tied)
    torch.manual_seed(seed)
    model = kind(settings, vocabulary_size=len(vocabulary), **shape)
    for module in model.modules():
        if isinstance(module, Output):
            module.start_from_counts(torch.tensor(vocabulary.counts))
        elif isinstance(module, Embedding) and vectors is not None:
            module.start_from(vectors, frozen=settings.freeze_glove)
    return model
