"""A bundle's manifest, which lists its files and the data and settings that made it. Reading it needs no torch.

The model's digest is the hash of everything but `build`, so equal runs share it. `build` says which commit and
libraries made this copy.
"""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from wordpin.errors import UserError
from wordpin.storage import read_versioned_json, sha256_of, write_json
from wordpin.text.tokens import Tokeniser

MANIFEST, CARD, SIGNATURE = "manifest.json", "README.md", "model.sig"  # the files of a bundle that it has no hash of
# Version 2 added `rules`, `writer`, `base` and `tokens_version`; 3 `learned`, `ancestors` and a base's licence; and 4
# `starter`, `embedding` and `critic`. A manifest is stored in the lowest version that holds its fields.
MANIFEST_VERSION = 4
FIRST_WRITER = "gru"  # a bundle that names no writer has this one
# These parts of a bundle change its sentences if they are there.
OPTIONAL_PARTS = {"base", "embedding", "label_words.parquet", "removed.parquet", "rare_spans.parquet"}


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(_Part):
    sha256: dict[str, str]  # by file
    licence: str | None
    credit: str | None


class DataCheck(_Part):
    name: str
    passed: bool
    rule: Any
    found: Any


class Base(_Part):
    """A pretrained model that a writer depends on."""

    name: str
    revision: str | None  # none for a folder
    sha256: dict[str, str]  # by file
    licence: str | None = None


class Build(_Part):
    commit: str | None = None
    modified: bool | None = None
    libraries: dict[str, str] = {}


class Origin(_Part):
    """The data and settings that a generator was trained from."""

    sources: Source
    word_vectors: Source
    splits: dict[str, str]  # SHA-256, by path in the corpus's folder
    sentences: dict[str, int]  # by split
    checks: list[DataCheck]
    parameters: dict[str, Any]  # as in params.yaml
    build: Build


class Manifest(Origin):
    corpus: str
    attributes: dict[str, list[str]]
    label_counts: dict[str, dict[str, int]]
    lengths: tuple[int, int]
    end_marks: list[int]  # in the vocabulary; none if the corpus's sentences end in words
    writing: dict[str, Any]
    files: dict[str, str]  # SHA-256, by path in the bundle
    rules: dict[str, Any] = {}
    writer: str = FIRST_WRITER
    base: Base | None = None
    learned: dict[str, int] = {}  # the sentences that each part of the writer was trained on
    ancestors: list[str] = []  # the digests of the models that it carried on from, latest first
    starter: str | None = None  # the SHA-256 of the starter's weights, if the writer was tuned from them
    embedding: Base | None = None  # the model that its label classifier reads sentences with
    critic: Base | None = None  # the critic's encoder, if the critic chose the sentences that the writer was tuned on
    tokens_version: int = 1

    @property
    def format_version(self) -> int:
        if self.starter or self.embedding or self.critic:
            return 4
        if "learned" in self.model_fields_set:
            return 3
        return 2 if self.rules else 1

    @property
    def tokeniser(self) -> Tokeniser:
        language = self.parameters.get("read", {}).get("language", "en")
        return Tokeniser(self.parameters["sentences"]["split_contractions"], language, self.tokens_version)

    @property
    def _hashed(self) -> dict[str, Any]:
        """Returns the fields that the digest covers.

        Only stored fields count, so that a new field changes no old digest.
        """
        return self.model_dump(mode="json", exclude={"build"}, exclude_unset=True)

    @cached_property
    def digest(self) -> str:
        return digest_of(self._hashed)

    def save(self, folder: Path) -> None:
        content = {"digest": self.digest, "hashed": self._hashed, "build": self.build.model_dump()}
        write_json(folder / MANIFEST, content, self.format_version)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (path := folder / MANIFEST).is_file():
            raise UserError(f"{folder} is not a generator: it has no {MANIFEST}. Look for data/<corpus>/generator.")
        _, content = read_versioned_json(path, MANIFEST_VERSION)
        if digest_of(content.get("hashed")) != content.get("digest"):
            raise UserError(f"{path} was changed: it does not match its own digest.")
        try:
            return cls(**content["hashed"], build=content.get("build", {}))
        except (ValidationError, TypeError) as error:
            raise UserError(f"{path} is damaged ({error!s:.200}).") from error

    def changed_files(self, folder: Path) -> list[Path]:
        """Returns the bundle's files that were changed or are missing, and added files that a loader could read."""
        expected = {folder / name: digest for name, digest in self.files.items()}
        changed = [path for path, digest in expected.items() if not path.is_file() or sha256_of(path) != digest]
        return changed + [path for path in self._readable_files(folder) if path not in expected]

    def _readable_files(self, folder: Path) -> list[Path]:
        """Lists the files in the places where a loader looks.

        Hidden files and a user's files elsewhere are never read.
        """
        places = {name.partition("/")[0] for name in self.files} | OPTIONAL_PARTS
        found = (path for name in places for path in (folder / name, *(folder / name).rglob("*")))
        return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def digest_of(facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
