"""Finds a model's files, on the hub or in a folder, and hashes them. It needs no torch."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordpin.errors import TransientError, UserError
from wordpin.storage import sha256_of

FILES = ("*.safetensors", "*.json", "merges.txt", "vocab.txt", "*.model")  # never code, and never a pickle
TOKENIZER_FILES = ("tokenizer.json", "vocab.json", "vocab.txt", "*.model")  # any one will do
CARD = "README.md"  # it states the licence. It decides no sentence, so it is not hashed
SHARD_INDEX = "model.safetensors.index.json"
COMMIT = re.compile("[0-9a-f]{40}")
ADVICE = "Check the name and the network, or give a folder that holds the model."


class ModelFiles(NamedTuple):
    name: str  # on the hub, or a folder
    revision: str | None  # the hub's commit
    sha256: dict[str, str]  # by file. No other file of the folder is ever read
    folder: Path

    @property
    def record(self) -> dict[str, Any]:
        return {"name": self.name, "revision": self.revision, "sha256": self.sha256}

    @property
    def weights(self) -> dict[str, str]:
        return {name: digest for name, digest in self.sha256.items() if name.endswith(".safetensors")}

    def copy_to(self, folder: Path) -> None:
        folder.mkdir()
        for name in self.sha256:
            shutil.copyfile(self.folder / name, folder / name)


def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """Finds a model by its folder, its name on the hub, or NAME@REVISION. A cached copy needs no network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        name, _, named = name.partition("@")
        folder = _snapshot(name, revision or named or None)
        revision = folder.name
    if not _has_weights(folder):
        raise UserError(f"The model {name} cannot be loaded: it lacks safetensors weights, the only kind that is read.")
    files = sorted(path for pattern in FILES for path in folder.glob(pattern))
    return ModelFiles(name, revision, {path.name: sha256_of(path) for path in files}, folder)


def same_model(name: str, revision: str | None, sha256: dict[str, str]) -> ModelFiles:
    """Finds exactly the files that have these hashes, or raises UserError. Other files in the folder are ignored."""
    folder = Path(name).expanduser()
    if not revision and not folder.is_dir():  # it must not be taken for a name on the hub
        raise UserError(
            f"This generator was tuned on the folder {name}, which is not here. See embed_base in the docs."
        )
    if revision and not folder.is_dir():
        folder = _cached_snapshot(name, revision) if is_cached(name, revision, sha256) else _snapshot(name, revision)
    for file, digest in sha256.items():
        if not (folder / file).is_file() or sha256_of(folder / file) != digest:
            raise UserError(f"{folder / file} is not the file of {name} that this generator was tuned on.")
    return ModelFiles(name, revision, sha256, folder)


def is_cached(name: str, commit: str, files: Iterable[str]) -> bool:
    return all((_cached_snapshot(name, commit) / file).exists() for file in files)


def cached_revision(name: str) -> str | None:
    """Returns the commit that a name on the hub has in the local cache, or None. It never uses the network."""
    name, _, revision = name.partition("@")
    if COMMIT.fullmatch(revision):
        return revision
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # no name on the hub
        if isinstance(config := try_to_load_from_cache(name, "config.json", revision=revision or None), str):
            return Path(config).parent.name
    return None


def fetched_revision(name: str) -> str | None:
    """Returns the commit that a name has on the hub, by downloading its config.json, or None if that fails."""
    import httpx2
    from huggingface_hub import hf_hub_download

    name, _, revision = name.partition("@")
    with suppress(OSError, ValueError, httpx2.HTTPError):
        return Path(hf_hub_download(name, "config.json", revision=revision or None)).parent.name
    return None


def licence_of(files: ModelFiles) -> str | None:
    """Returns the licence in the model card, or None if there is no card or it cannot be fetched."""
    import httpx2
    from huggingface_hub import ModelCard, hf_hub_download

    card = files.folder / CARD
    with suppress(OSError, ValueError, httpx2.HTTPError):
        if files.revision and not card.exists():
            hf_hub_download(files.name, CARD, revision=files.revision)
        facts = ModelCard(card.read_text(encoding="utf-8"), ignore_metadata_errors=True).data
        stated = facts.get("license_name") or facts.get("license")
        return ", ".join(map(str, stated)) if isinstance(stated, list) else stated and str(stated)
    return None


def _has_weights(folder: Path) -> bool:
    present = {path.name for path in folder.glob("*.safetensors")}
    if not (folder / SHARD_INDEX).exists():
        return bool(present)
    try:
        return set(json.loads((folder / SHARD_INDEX).read_bytes())["weight_map"].values()) <= present
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _is_complete(folder: Path) -> bool:
    """Returns whether a cached snapshot has every needed file. transformers may have fetched only some."""
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in TOKENIZER_FILES)
    return has_tokenizer and _has_weights(folder) and (folder / "config.json").exists()


def _cached_snapshot(name: str, commit: str) -> Path:
    """Returns a snapshot's folder by the cache's documented layout, since the hub's client is slow to import."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", commit)


def _snapshot(name: str, revision: str | None) -> Path:
    """Returns the folder of a model's files, and downloads them unless the cache has them all."""
    import httpx2
    from huggingface_hub import errors, snapshot_download

    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": list(FILES), "ignore_patterns": ["*/*"]}
    try:
        cached = Path(snapshot_download(name, **wanted, local_files_only=True))
        if _is_complete(cached):
            return cached
    except errors.HFValidationError:
        raise UserError(f"{name} is neither a folder nor the name of a model on the Hugging Face hub.") from None
    except OSError:
        pass  # not cached, or only in part
    wanted["allow_patterns"].append(CARD)
    try:
        return Path(snapshot_download(name, **wanted))
    except errors.GatedRepoError as error:
        raise UserError(
            f"The model {name} is gated. Accept its licence on its page of the Hugging Face hub, and set HF_TOKEN to a "
            "token of that account."
        ) from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise UserError(
            f"The Hugging Face hub has no model {name} that is open to you. A private one needs HF_TOKEN. {ADVICE}"
        ) from error
    except (OSError, httpx2.HTTPError) as error:
        raise TransientError(
            f"The model {name} is not on this machine, and the hub did not give it. {ADVICE}"
        ) from error
