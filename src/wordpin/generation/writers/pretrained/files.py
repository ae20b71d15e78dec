"""Packs the pretrained writer into a bundle, and loads it from one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from wordpin.corpus.encoded import Sentences
from wordpin.generation.writers.base import BundleContents, copy_model
from wordpin.generation.writers.model_info import EMBEDDED_EMBEDDING, load_counts, save_counts
from wordpin.generation.writers.pretrained.probes import load_probes
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.settings import PretrainedWriting
from wordpin.generation.writers.pretrained.stand_ins import load_stand_ins
from wordpin.generation.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.generation.writers.rules import PretrainedRules
from wordpin.inference.hub.files import same_model
from wordpin.inference.labels.classifier import embedding_in
from wordpin.inference.runtime.adapters import Adapters
from wordpin.lineage.descent import starter_in
from wordpin.models.training.devices import device_named
from wordpin.paths import CorpusPaths
from wordpin.starter import files as starter_files
from wordpin.storage import read_json

EMBEDDED_BASE = "base"


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> dict[str, Any]:
    """Copies the writer's files into the bundle. Returns the name, revision and hashes of its base model."""
    copy_model(paths.writer, folder / "writer")
    save_counts(paths, folder, train, starter_files.MODEL if starter_in(paths.writer) else None)
    base = read_json(paths.writer / "model.json")["base"]
    if parameters["pretrained"]["embed_base"]:
        for part, record in {EMBEDDED_BASE: base, EMBEDDED_EMBEDDING: embedding_in(paths.writer)}.items():
            if record:
                same_model(record["name"], record["revision"], record["sha256"]).copy_to(folder / part)
    return base


def load(contents: BundleContents) -> PretrainedWriter:
    folder, (info, length_counts) = contents.folder / "writer", load_counts(contents)
    info = replace(info, stand_ins=load_stand_ins(folder))
    format = InputFormat(**read_json(folder / "model.json").get("format", {}))
    tuned = Tuned(format, Adapters.load(folder), load_probes(folder), length_counts, starter_in(folder))
    settings, rules = (
        PretrainedWriting(**contents.parameters["pretrained"]["writing"]),
        PretrainedRules(**contents.rules),
    )
    device = device_named(contents.device)
    return PretrainedWriter(
        contents.model_files(contents.base, EMBEDDED_BASE), tuned, info, contents.writing.kept, settings, rules, device
    )
