"""The pretrained writer's part of a bundle."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.hashing import among, hash_texts
from wordpin.hub.files import ModelFiles, same_model
from wordpin.paths import CorpusPaths
from wordpin.runtime.adapters import Adapters
from wordpin.storage import read_json, read_table
from wordpin.text.marks import END_MARKS, is_word
from wordpin.training.devices import device_named
from wordpin.writers.base import Stored, copy_model
from wordpin.writers.pretrained.discriminators import Probes
from wordpin.writers.pretrained.prompts import InputFormat
from wordpin.writers.pretrained.settings import PretrainedWriting
from wordpin.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.writers.rules import PretrainedRules

EMBEDDED_BASE, COUNTS = "base", "corpus.safetensors"


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> dict[str, Any]:
    """Returns the record of its base model."""
    copy_model(paths.writer, folder / "writer")
    cased = read_table(paths.split("train"), ["cased"])["cased"].to_pylist()
    keys = np.unique(_keys_of([text.lower().split(" ") for text in cased]))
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
    folder, counts = stored.folder / "writer", load_file(stored.folder / COUNTS)
    format = InputFormat(**read_json(folder / "model.json").get("format", {}))
    tuned = Tuned(folder, format, Adapters.load(folder), Probes.load(folder), counts["lengths"])
    scope = replace(
        stored.scope,
        trained_on=lambda sentences: among(_keys_of(sentences), counts["sentence_keys"]).tolist(),
        end_marks=END_MARKS if stored.end_marks else (),  # it knows them all, whichever the corpus has
    )
    settings, rules = PretrainedWriting(**stored.parameters["pretrained"]["writing"]), PretrainedRules(**stored.rules)
    device = device_named(stored.device)
    return PretrainedWriter(base_of(stored), tuned, scope, stored.writing.kept, settings, rules, device)


def _keys_of(sentences: list[list[str]]) -> NDArray[np.uint64]:
    return hash_texts(" ".join(filter(is_word, tokens)) for tokens in sentences)
