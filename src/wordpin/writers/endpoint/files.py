"""The endpoint writer's part of a bundle: examples, discriminators and counts. And `openai:NAME`, which needs none."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.errors import UserError
from wordpin.paths import CorpusPaths
from wordpin.sampling.components import classify, load_discriminators
from wordpin.storage import read_table
from wordpin.training.settings import Device
from wordpin.writers.base import CorpusProfile, Stored, copy_model
from wordpin.writers.endpoint.client import Endpoint
from wordpin.writers.endpoint.examples import FILE, Examples
from wordpin.writers.endpoint.prompts import PLAIN_EXAMPLES, SYSTEM
from wordpin.writers.endpoint.settings import PREFIX, EndpointSettings
from wordpin.writers.endpoint.writer import EndpointWriter
from wordpin.writers.learned import LEARNED, discriminators_rows, save_learned
from wordpin.writers.rules import EndpointRules
from wordpin.writers.scopes import load_counts, save_counts, scope_facts, scope_without_corpus


def pack(paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]) -> None:
    copy_model(paths.writer, folder / "writer")
    copy_model(paths.gibbs_model("discriminators"), folder / "discriminators")
    save_counts(paths, folder, train)
    rows = {"examples": read_table(paths.writer / FILE, ["row"])["row"].to_numpy()}
    save_learned(folder / LEARNED, rows | discriminators_rows(train, parameters), len(train))


def load(stored: Stored) -> EndpointWriter:
    scope, length_counts = load_counts(stored)
    settings = EndpointSettings(**stored.parameters["endpoint"])
    discriminators = load_discriminators(stored.folder / "discriminators")
    return EndpointWriter(
        endpoint=Endpoint(settings.model and settings.model.removeprefix(PREFIX)),
        scope=replace(scope, classify=partial(classify, discriminators, scope.vocabulary, scope.tokeniser)),
        profile=CorpusProfile.of(scope.vocabulary, length_counts),
        examples=Examples.load(stored.folder / "writer", scope.vocabulary),
        settings=settings,
        rules=EndpointRules(**stored.rules),
    )


def load_standalone(name: str, device: Device) -> tuple[EndpointWriter, list[Any]]:
    """Its writer, and the facts that its digest is made of."""
    if not name.strip():
        raise UserError(f"Name the endpoint's model, as in {PREFIX}llama3.2.")
    rules = EndpointRules()
    scope = scope_without_corpus(rules.spare_tokens)
    writer = EndpointWriter(
        endpoint=Endpoint(name),
        scope=scope,
        profile=CorpusProfile.of(scope.vocabulary, np.zeros(0, dtype=np.int64)),
        examples=None,
        settings=EndpointSettings(model=name),
        rules=rules,
    )
    prompt = [SYSTEM, PLAIN_EXAMPLES]
    return writer, [PREFIX, name, prompt, scope_facts(scope), asdict(writer.settings), asdict(rules)]
