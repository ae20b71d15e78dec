"""Sets the served version, by the gate or by hand, and rolls it back. It works in the project's folder."""

import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.lineage.git import git_user
from wordpin.lineage.manifest import SIGNATURE, Manifest
from wordpin.paths import CHAMPIONS, STATE
from wordpin.pipeline.tracking.registry import (
    DECISION_TAG,
    DIGEST_TAG,
    SIGNATURE_TAG,
    Registry,
    Version,
    download_bundle,
)
from wordpin.storage import atomically

PREVIOUS_TAG = "previous_champion"


def serve_locally(registry: Registry, version: Version) -> Path:
    """Keeps a copy of a version for `wordpin generate`, which then needs no MLflow and works while data/ is rebuilt."""
    folder = CHAMPIONS / registry.corpus
    with suppress(UserError):  # it is missing or damaged
        manifest = Manifest.load(folder)
        lacks_signature = SIGNATURE_TAG in version.tags and not (folder / SIGNATURE).exists()
        if manifest.digest == version.tags[DIGEST_TAG] and not manifest.changed_files(folder) and not lacks_signature:
            return folder
    with tempfile.TemporaryDirectory(dir=STATE) as download, atomically(folder) as partial:
        download_bundle(f"models:/{registry.corpus}/{version.version}", Path(download)).rename(partial)
    return folder


def make_champion(registry: Registry, version: Version, previous: Version | None) -> None:
    """Makes a version the champion, and remembers `previous` for a rollback."""
    serve_locally(registry, version)  # first, since it is the step that can fail
    if previous and previous.version != version.version:
        registry.tag(version, {PREVIOUS_TAG: previous.version})
    registry.set_champion(version)


def choose_version(registry: Registry, number: int | None) -> Version:
    """Returns the version with this number, or the champion if there is no number."""
    champion = registry.champion()
    versions = {int(version.version): version for version in registry.versions()}
    if not (version := champion if number is None else versions.get(number)):
        has = f"It has: {', '.join(map(str, versions))}." if versions else "Nothing is registered; run `dvc repro`."
        raise UserError(f"{registry.corpus} has no {'champion' if number is None else f'version {number}'}. {has}")
    return version


def promote(registry: Registry, number: int, why: str) -> None:
    """Serves a version whatever the gate said. The reason is recorded first, so that no promotion lacks one."""
    registry.require_own()
    current, target = choose_version(registry, None), choose_version(registry, number)
    if target.version == current.version:
        raise UserError(f"Version {number} is the champion already.")
    entry = {"by": git_user(), "at": datetime.now(UTC).isoformat(timespec="seconds"), "why": why}
    entry |= {"replaced": str(current.version), "gate": target.tags.get(DECISION_TAG, "not judged")}
    record = registry.record_of(target, refresh=True)
    record.add_overruling(entry)
    registry.mirror(target, record)
    registry.tag(target, {f"overruled.{key}": value for key, value in entry.items()})
    make_champion(registry, target, current)
    registry.tag(target, {DECISION_TAG: "promoted", "reason": f"{entry['by']} overruled the gate: {why}"})
    say(f"The champion of {registry.corpus} is now version {target.version}. It was {current.version}.")


def roll_back(registry: Registry, number: int | None) -> None:
    registry.require_own()
    current = choose_version(registry, None)
    if number is None and PREVIOUS_TAG not in current.tags:
        raise UserError(f"No version before {current.version} was the champion. Name one with --to.")
    target = choose_version(registry, int(current.tags[PREVIOUS_TAG]) if number is None else number)
    make_champion(registry, target, None if number is None else current)
    registry.tag(current, {DECISION_TAG: "rolled back"})
    chosen = {} if target.tags.get(DECISION_TAG) == "promoted" else {"reason": "chosen with wordpin rollback"}
    registry.tag(target, {DECISION_TAG: "promoted", **chosen})
    say(f"The champion of {registry.corpus} is now version {target.version}. It was {current.version}.")
