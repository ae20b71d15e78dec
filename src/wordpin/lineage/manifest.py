"""A bundle's manifest: what it is made of, and from what. Reading it needs no torch.

The model's digest is the hash of the part called `hashed`, which equal runs share. `build` says which commit and
libraries made this copy.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wordpin.errors import UserError
from wordpin.storage import read_json, sha256_of, write_json

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    hashed: dict[str, Any]
    build: dict[str, Any]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.hashed, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    @property
    def corpus(self) -> str:
        return self.hashed["corpus"]

    def save(self, folder: Path) -> None:
        write_json(folder / MANIFEST, {"digest": self.digest, "hashed": self.hashed, "build": self.build})

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise UserError(f"{folder} is not a generator: it has no {MANIFEST}. Look for data/<corpus>/generator.")
        content = read_json(folder / MANIFEST)
        manifest = cls(content.get("hashed", {}), content.get("build", {}))
        if manifest.digest != content.get("digest"):
            raise UserError(f"{folder / MANIFEST} was changed: it does not match its own digest.")
        return manifest

    def changed_files(self, folder: Path) -> list[Path]:
        """Of the bundle in `folder`; a missing file counts too."""
        expected = {folder / name: digest for name, digest in self.hashed["files"].items()}
        return [path for path, digest in expected.items() if not path.is_file() or sha256_of(path) != digest]
