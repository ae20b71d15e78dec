"""Packs each writer into a bundle, and loads it. A writer's code is imported only when that writer is chosen."""

from pathlib import Path
from typing import Any

from wordpin.corpus.encoded import Sentences
from wordpin.generation.writers.base import BundleContents, Writer
from wordpin.generation.writers.endpoint.settings import PREFIX
from wordpin.models.training.settings import Device
from wordpin.paths import CorpusPaths
from wordpin.starter.files import STARTER


def pack_writer(
    name: str, paths: CorpusPaths, folder: Path, train: Sentences, parameters: dict[str, Any]
) -> dict[str, Any] | None:
    """Copies a trained writer's files into a bundle's folder. Returns the record of its base model, if it has one."""
    if name == "pretrained":
        from wordpin.generation.writers.pretrained.files import pack as pack_with_base

        return pack_with_base(paths, folder, train, parameters)
    if name == "gru":
        from wordpin.generation.writers.gru.files import pack
    else:
        from wordpin.generation.writers.endpoint.files import pack
    pack(paths, folder, train, parameters)
    return None


def load_writer(name: str, contents: BundleContents) -> Writer:
    if name == "pretrained":
        from wordpin.generation.writers.pretrained.files import load as load_pretrained

        return load_pretrained(contents)
    if name == "gru":
        from wordpin.generation.writers.gru.files import load as load_gru

        return load_gru(contents)
    from wordpin.generation.writers.endpoint.files import load as load_endpoint

    return load_endpoint(contents)


def load_without_bundle(model: str, device: Device) -> tuple[Writer, list[Any]]:
    """Loads the starter, hf:NAME or openai:NAME. Returns the writer, and the facts that its digest is made of."""
    if model == STARTER:
        from wordpin.generation.writers.pretrained.starter import load_starter, starter_facts

        return load_starter(device), starter_facts()
    if model.startswith(PREFIX):
        from wordpin.generation.writers.endpoint.files import load_standalone

        return load_standalone(model.removeprefix(PREFIX), device)
    from wordpin.generation.writers.pretrained.untuned import load_untuned

    return load_untuned(model.removeprefix("hf:"), device)
