"""Packs and loads the endpoint writer's examples, classifier and counts. Also loads `openai:NAME`."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.errors import UserError
from wordpin.generation.writers.base import BundleContents, CorpusProfile, copy_model
from wordpin.generation.writers.endpoint.client import Endpoint
from wordpin.generation.writers.endpoint.examples import Examples
from wordpin.generation.writers.endpoint.prompts import PLAIN_EXAMPLES, SYSTEM
from wordpin.generation.writers.endpoint.settings import PREFIX, EndpointSettings
from wordpin.generation.writers.endpoint.writer import EndpointWriter
from wordpin.generation.writers.model_info import info_facts, info_without_corpus, load_counts, save_counts
from wordpin.generation.writers.rules import EndpointRules
from wordpin.models.sampling.components import classify, load_discriminators
from wordpin.models.training.settings import Device
from wordpin.paths import CorpusPaths


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> None:
    copy_model(paths.writer, folder / "writer")
    save_counts(paths, folder, train)


def load(contents: BundleContents) -> EndpointWriter:
    info, length_counts = load_counts(contents)
    settings = EndpointSettings(**contents.parameters["endpoint"])
    if (folder := contents.folder / "discriminators").exists():  # release 0.3.0 stored the word-level ones
        info = replace(info, classify=partial(classify, load_discriminators(folder), info.vocabulary, info.tokeniser))
    return EndpointWriter(
        endpoint=Endpoint(settings.model and settings.model.removeprefix(PREFIX)),
        info=info,
        profile=CorpusProfile.of(info.vocabulary, length_counts),
        examples=Examples.load(contents.folder / "writer", info.vocabulary),
        settings=settings,
        rules=EndpointRules(**contents.rules),
    )


def load_standalone(name: str, device: Device) -> tuple[EndpointWriter, list[Any]]:
    """Returns the writer for `openai:NAME`, and the values that its digest is computed from."""
    if not name.strip():
        raise UserError(f"Name the endpoint's model, as in {PREFIX}llama3.2.")
    rules = EndpointRules()
    info = info_without_corpus(rules.spare_tokens)
    writer = EndpointWriter(
        endpoint=Endpoint(name),
        info=info,
        profile=CorpusProfile.of(info.vocabulary, np.zeros(0, dtype=np.int64)),
        examples=None,
        settings=EndpointSettings(model=name),
        rules=rules,
    )
    prompt = [SYSTEM, PLAIN_EXAMPLES]
    return writer, [PREFIX, name, prompt, info_facts(info), asdict(writer.settings), asdict(rules)]
