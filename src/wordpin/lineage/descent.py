"""The record, in a writer's folder, of the starter and the earlier models that it carried on from."""

from pathlib import Path

from wordpin.storage import read_json

DESCENT = "descent.json"  # in a writer's folder: its recipe, and the digests of its ancestors, latest first


def ancestors_in(writer: Path) -> list[str]:
    return read_json(writer / DESCENT)["ancestors"] if (writer / DESCENT).exists() else []


def starter_in(writer: Path) -> str | None:
    """Returns the digest of the starter that the writer, or its first ancestor, was tuned from."""
    return read_json(writer / DESCENT)["recipe"].get("starter") if (writer / DESCENT).exists() else None
