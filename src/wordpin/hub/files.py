"""Finds a base model's files, and makes sure that they are the ones that a bundle was tuned on."""

import shutil
from pathlib import Path
from typing import NamedTuple

from wordpin.errors import TransientError, UserError
from wordpin.storage import sha256_of

FILES = ("*.safetensors", "*.json", "merges.txt", "*.model")  # never code, and never a pickle
ADVICE = "Check the name and the network, or give a folder that holds the model."


class BaseFiles(NamedTuple):
    name: str  # on the hub, or a folder
    revision: str | None  # the hub's commit
    sha256: dict[str, str]  # by file
    folder: Path

    @property
    def record(self) -> dict[str, object]:
        return {"name": self.name, "revision": self.revision, "sha256": self.sha256}

    def copy_to(self, folder: Path) -> None:
        folder.mkdir()
        for name in self.sha256:
            shutil.copyfile(self.folder / name, folder / name)


def find_base(name: str, revision: str | None = None) -> BaseFiles:
    """By a folder, a name on the hub, or NAME@REVISION. A copy in Hugging Face's cache needs no network."""
    if not (folder := Path(name).expanduser()).is_dir():
        name, _, named = name.partition("@")
        folder = _snapshot(name, revision or named or None)
        revision = folder.name
    files = sorted(path for pattern in FILES for path in folder.glob(pattern))
    if not any(path.suffix == ".safetensors" for path in files):
        raise UserError(f"The model {name} has no safetensors weights, and wordpin loads no other kind.")
    return BaseFiles(name, revision, {path.name: sha256_of(path) for path in files}, folder)


def same_base(name: str, revision: str | None, sha256: dict[str, str]) -> BaseFiles:
    found = find_base(name, revision)
    if changed := [file for file, digest in sha256.items() if found.sha256.get(file) != digest]:
        raise UserError(f"{found.folder / changed[0]} is not the file of {name} that this generator was tuned on.")
    return found


def _snapshot(name: str, revision: str | None) -> Path:
    import httpx2
    from huggingface_hub import errors, snapshot_download

    wanted = {"revision": revision, "allow_patterns": list(FILES), "ignore_patterns": ["*/*"]}
    try:
        cached = Path(snapshot_download(name, **wanted, local_files_only=True))  # type: ignore[call-overload]
        if any(cached.glob("*.safetensors")):
            return cached
    except errors.HFValidationError:
        raise UserError(f"{name} is neither a folder nor the name of a model on the Hugging Face hub.") from None
    except OSError:
        pass  # not cached, or only in part
    try:
        return Path(snapshot_download(name, **wanted))  # type: ignore[call-overload]
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise UserError(f"The Hugging Face hub has no model {name} that is open to you. {ADVICE}") from error
    except (OSError, httpx2.HTTPError) as error:
        raise TransientError(
            f"The model {name} is not on this machine, and the hub did not give it. {ADVICE}"
        ) from error
