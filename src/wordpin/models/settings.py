"""Settings of the networks. They have their own module, so that checking params.yaml does not import torch."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from wordpin.settings import Settings, bounded

Coupling = Literal["none", "asyn", "hidden", "weighted"]


class Switches(NamedTuple):
    """Defines a variant of Coupled-RNN: whether it has position embeddings, and how its two GRUs are coupled."""

    positions: bool
    coupling: Coupling


VARIANTS = {
    "sep": Switches(False, "none"),
    "asyn": Switches(False, "asyn"),
    "hidden": Switches(False, "hidden"),
    "weighted": Switches(False, "weighted"),
    "pos": Switches(True, "none"),
    "pos_hidden": Switches(True, "hidden"),
    "pos_weighted": Switches(True, "weighted"),
}
LANGUAGE_MODELS = ("lm", "conditional_lm", "candidates")


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    hidden_size: int = bounded(96, ge=2, le=8192)
    embedding_size: int | None = bounded(None, ge=2, le=8192)  # GloVe's if there is one, else hidden_size
    output: Literal["adaptive", "full"] = "adaptive"
    head_words: int = bounded(500, ge=100)  # this and widest_band size the adaptive softmax's clusters
    widest_band: int = bounded(2000, ge=100)
    tie_embeddings: bool = True
    freeze_glove: bool = True
    dropout: float = bounded(0.0, ge=0, lt=1)
    word_dropout: float = bounded(0.0, ge=0, lt=1)


@dataclass(frozen=True, kw_only=True)
class WriterModel(ModelSettings):
    hidden_size: int = bounded(256, ge=2, le=8192)
    freeze_glove: bool = False


@dataclass(frozen=True, kw_only=True)
class DiscriminatorModel(ModelSettings):
    hidden_size: int = bounded(64, ge=2, le=8192)
    dropout: float = bounded(0.3, ge=0, lt=1)
    word_dropout: float = bounded(0.1, ge=0, lt=1)
