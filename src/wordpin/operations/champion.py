"""Which version is served, and bringing an earlier one back. All of it works in the project's folder."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.lineage.lock import Lock
from wordpin.lineage.registry import DECISION_TAG, DIGEST_TAG, Registry, Version, download_bundle
from wordpin.lineage.versions import Record
from wordpin.operations.graph import dvc, has_remote, read_graph
from wordpin.project import CHAMPIONS, STATE
from wordpin.serving.manifest import MANIFEST, Manifest
from wordpin.storage import atomically, write_bytes


def serve_locally(registry: Registry, version: Version) -> Path:
    """`wordpin generate` reads this copy, so it needs no MLflow, and goes on working while data/ is rebuilt."""
    folder = CHAMPIONS / registry.corpus
    if not (folder / MANIFEST).exists() or Manifest.load(folder).digest != version.tags[DIGEST_TAG]:
        with tempfile.TemporaryDirectory(dir=STATE) as download, atomically(folder) as partial:
            download_bundle(f"models:/{registry.corpus}/{version.version}", Path(download)).rename(partial)
    return folder


def make_champion(registry: Registry, version: Version) -> None:
    serve_locally(registry, version)  # first, since it is the step that can fail
    registry.crown(version)


def choose_version(registry: Registry, number: int | None) -> Version:
    """By default the champion."""
    versions = {int(version.version): version for version in registry.versions()}
    version = registry.aliased() if number is None else versions.get(number)
    if not version:
        has = f"It has: {', '.join(map(str, versions))}." if versions else "Nothing is registered; run `dvc repro`."
        raise UserError(f"{registry.corpus} has no {'champion' if number is None else f'version {number}'}. {has}")
    return version


def roll_back(registry: Registry, number: int | None) -> None:
    current = choose_version(registry, None)
    if number is None:
        promoted = [int(v.version) for v in registry.versions() if v.tags.get(DECISION_TAG) == "promoted"]
        number = max((earlier for earlier in promoted if earlier < int(current.version)), default=None)
        if number is None:
            raise UserError(f"No version before {current.version} was the champion. Name one with --to.")
    target = choose_version(registry, number)
    if number != int(current.version):
        registry.tag(current, {DECISION_TAG: "rolled back"})
    if target.tags.get(DECISION_TAG) != "promoted":
        registry.tag(target, {DECISION_TAG: "promoted", "reason": "chosen with wordpin rollback"})
    make_champion(registry, target)
    say(f"The champion of {registry.corpus} is now version {number}. It was {current.version}.")


def restore(record: Record) -> None:
    """Makes the project's parameters, data and models those of a version."""
    params, stored = Path("params.yaml"), (record.folder / "params.yaml").read_bytes()
    uncommitted = subprocess.run(["git", "status", "--porcelain", "--", params], capture_output=True).stdout
    if uncommitted and params.read_bytes() != stored:
        raise UserError("params.yaml has changes that git does not have. Commit or discard them first.")
    write_bytes(params, stored)
    start_from(record)
    folder = Path("data", record.corpus, "generator")
    if not (folder / MANIFEST).exists() or Manifest.load(folder).digest != record.manifest.digest:
        raise UserError(f"The files of {record.uri} are in neither DVC's cache nor its remote.")
    say(f"Restored {record.uri}.")


def start_from(record: Record) -> None:
    """Takes a version's results, so that only what has changed since then is stale."""
    write_bytes(Path("dvc.lock"), (record.folder / "dvc.lock").read_bytes())
    if (record.folder / "metrics").is_dir():
        shutil.copytree(record.folder / "metrics", "metrics", dirs_exist_ok=True)
    # By name, so that files of the user's own that DVC tracks are left alone.
    stages = [name for name in read_graph() if name in Lock.load(Path("dvc.lock")).stages]
    dvc("pull" if has_remote() else "checkout", "--force", "--allow-missing", *stages)
