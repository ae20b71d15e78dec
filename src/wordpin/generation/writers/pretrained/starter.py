"""Loads the starter, both as a writer that needs no corpus and as the point from which a project tunes."""

from dataclasses import asdict, replace
from typing import Any

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.model_info import COUNTS, info_facts, info_without_corpus, length_counts, novelty_check
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.settings import AdapterModel, PretrainedWriting
from wordpin.generation.writers.pretrained.untuned import MAX_KEPT_PER_ROUND
from wordpin.generation.writers.pretrained.writer import PretrainedWriter, Tuned
from wordpin.generation.writers.rules import STARTER_RULES
from wordpin.inference.hub.files import ModelFiles, same_model
from wordpin.inference.runtime.adapters import Adapters
from wordpin.models.training.devices import device_named
from wordpin.models.training.settings import Device
from wordpin.starter import files
from wordpin.storage import read_json, sha256_of


def starter_record() -> dict[str, Any]:
    """Returns the starter's base model, adapter settings and input format."""
    return read_json(files.MODEL / "model.json")


def fits(base: ModelFiles, model: AdapterModel) -> bool:
    """Returns whether the starter's adapters are for these weights, wherever they are kept, and of this shape."""
    record = starter_record()
    is_same_base = bool(base.weights) and base.weights.items() <= record["base"]["sha256"].items()
    return is_same_base and record["settings"] == asdict(model)


def starter_facts() -> list[Any]:
    """Returns the values that decide the starter's sentences, which its digest as a model is computed from."""
    hashes = [files.starter_digest(), *(sha256_of(files.MODEL / name) for name in ("vocabulary.parquet", COUNTS))]
    info, settings = info_without_corpus(STARTER_RULES.spare_tokens), asdict(PretrainedWriting())
    return [hashes, starter_record(), info_facts(info), MAX_KEPT_PER_ROUND, settings, asdict(STARTER_RULES)]


def load_starter(device: Device) -> PretrainedWriter:
    record, folder = starter_record(), files.MODEL
    base = same_model(*(record["base"][key] for key in ("name", "revision", "sha256")))
    tuned = Tuned(
        InputFormat(**record["format"]),
        Adapters.load(folder),
        length_counts=length_counts(folder),
        starter=files.starter_digest(),
    )
    info = replace(
        info_without_corpus(STARTER_RULES.spare_tokens),
        vocabulary=Vocabulary.load(folder / "vocabulary.parquet"),
        trained_on=novelty_check(folder),
    )
    settings = PretrainedWriting()
    return PretrainedWriter(base, tuned, info, MAX_KEPT_PER_ROUND, settings, STARTER_RULES, device_named(device))
