"""What can be known of a bundle without loading torch."""

from pathlib import Path
from typing import Any

from wordpin.errors import UserError
from wordpin.storage import read_json, sha256_of

DESCRIPTION = "generator.json"


def read_description(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        raise UserError(
            f"{folder} is not a generator: it has no {DESCRIPTION}. `dvc repro` writes data/<corpus>/generator."
        )
    return read_json(folder / DESCRIPTION)


def digest_of(folder: Path) -> str:
    return sha256_of(folder / DESCRIPTION)


def changed_files(folder: Path, description: dict[str, Any]) -> list[str]:
    files = description["files"]
    return [name for name in files if not (folder / name).is_file() or sha256_of(folder / name) != files[name]]
