"""The pretrained writer's part of a bundle."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from wordpin.corpus.encoded import Sentences
from wordpin.hub.files import ModelFiles, same_model
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, read_table
from wordpin.writers.base import Stored, copy_model
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import COUNTS, PretrainedWriter, sentence_keys
from wordpin.writers.rules import PretrainedRules

EMBEDDED_BASE = "base"


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> dict[str, Any]:
    """Returns the record of its base model."""
    copy_model(paths.writer, folder / "writer")
    cased = read_table(paths.split("train"), ["cased"])["cased"].to_pylist()
    keys = np.unique(sentence_keys([text.lower().split(" ") for text in cased]))
    (folder / COUNTS).write_bytes(save({"lengths": np.bincount(train.lengths), "sentence_keys": keys}))
    base = read_json(paths.writer / "model.json")["base"]
    if parameters["pretrained"]["embed_base"]:
        same_model(base["name"], base["revision"], base["sha256"]).copy_to(folder / EMBEDDED_BASE)
    return base


def base_of(stored: Stored) -> ModelFiles:
    name, revision, sha256 = (stored.base[key] for key in ("name", "revision", "sha256"))
    if all(stored.files.get(f"{EMBEDDED_BASE}/{file}") == digest for file, digest in sha256.items()):
        return ModelFiles(name, revision, sha256, stored.folder / EMBEDDED_BASE)
    return same_model(name, revision, sha256)


def load(stored: Stored) -> PretrainedWriter:
    return PretrainedWriter.load(
        base_of(stored),
        stored.folder,
        stored.scope,
        bool(stored.end_marks),
        stored.writing.kept,
        PretrainedWriting(**stored.parameters["pretrained"]["writing"]),
        PretrainedRules(**stored.rules),
        stored.device,
    )
