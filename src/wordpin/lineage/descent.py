"""The record, in a writer's folder, of the models that a warm start carried on from."""

from pathlib import Path

from wordpin.storage import read_json

DESCENT = "descent.json"  # in a writer's folder: its recipe, and the digests of its ancestors, latest first


def ancestors_in(writer: Path) -> list[str]:
    return read_json(writer / DESCENT)["ancestors"] if (writer / DESCENT).exists() else []
