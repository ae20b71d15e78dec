"""Builds the `ModelInfo` of the pretrained and endpoint writers, which are not limited to a corpus's vocabulary."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.hashing import among, hash_texts
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints.base import ModelInfo
from wordpin.generation.writers.base import BundleContents
from wordpin.inference.labels.classifier import LabelClassifier, embedding_in
from wordpin.models.training.devices import device_named
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.marks import END_MARKS, is_word
from wordpin.text.tokens import Tokeniser

COUNTS = "corpus.safetensors"
EMBEDDED_EMBEDDING = "embedding"
LENGTH_LIMITS, USUAL_LENGTHS = (1, 100), (7, 16)
TOKENISER: dict[str, Any] = {"split_contractions": False, "language": "en", "version": 2}


def info_without_corpus(spare_tokens: int) -> ModelInfo:
    """Returns the `ModelInfo` for hf:NAME and openai:NAME, which have no bundle."""
    return ModelInfo(
        tokeniser=Tokeniser(**TOKENISER),
        attributes={},
        threshold=0,
        length_limits=LENGTH_LIMITS,
        usual_lengths=USUAL_LENGTHS,
        spare_tokens=spare_tokens,
        vocabulary=Vocabulary([], [], []),
        end_marks=END_MARKS,
    )


def info_facts(info: ModelInfo) -> list[Any]:
    """Returns the fields of `info_without_corpus` that decide sentences, for the model's digest."""
    tokeniser = info.tokeniser
    tokens = [tokeniser.split_contractions, tokeniser.language, tokeniser.version]
    return [*tokens, info.length_limits, info.usual_lengths, info.end_marks]


def save_counts(paths: CorpusPaths, folder: Path, train: Sentences, starter: Path | None = None) -> None:
    """Saves, in a bundle, a histogram of the training sentences' lengths and a hash of each sentence.

    If the writer was tuned from the starter in the folder `starter`, its sentences get hashes too.
    """
    cased = read_table(paths.split("train"), ["cased"])["cased"].to_pylist()
    write_counts(folder, [text.lower().split(" ") for text in cased], train.lengths, starter)


def write_counts(folder: Path, sentences: list[list[str]], lengths: Ints, starter: Path | None = None) -> None:
    inherited = [load_file(starter / COUNTS)["sentence_keys"]] if starter else []
    keys = np.unique(np.concatenate([_keys_of(sentences), *inherited]))
    (folder / COUNTS).write_bytes(save({"lengths": np.bincount(lengths), "sentence_keys": keys}))


def load_counts(contents: BundleContents) -> tuple[ModelInfo, Ints]:
    """Returns the bundle's `ModelInfo`, with its novelty check and classifier, and the histogram of lengths."""
    info = replace(
        contents.info,
        trained_on=novelty_check(contents.folder),
        end_marks=END_MARKS if contents.end_marks else (),  # these writers know every closing mark
    )
    if record := embedding_in(writer := contents.folder / "writer"):
        files = contents.model_files(record, EMBEDDED_EMBEDDING)
        classifier = LabelClassifier.load(writer, files, device_named(contents.device))
        if files.folder.is_relative_to(contents.folder):  # the bundle's folder may be a temporary one
            _ = classifier.embedding
        info = replace(info, classify=classifier, classifier=classifier)
    return info, length_counts(contents.folder)


def length_counts(bundle: Path) -> Ints:
    return load_file(bundle / COUNTS)["lengths"]


def novelty_check(bundle: Path) -> Callable[[list[list[str]]], list[bool]]:
    """Returns a function that says whether each sentence, as lower-case tokens, is in the bundle's training text."""
    keys = load_file(bundle / COUNTS)["sentence_keys"]
    return lambda sentences: among(_keys_of(sentences), keys).tolist()


def _keys_of(sentences: list[list[str]]) -> NDArray[np.uint64]:
    return hash_texts(" ".join(filter(is_word, tokens)) for tokens in sentences)
